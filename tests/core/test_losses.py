import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cem_ord import cem_ord_score, decide
from cem_ord.losses import ExpectedProximityLoss, ProximityTargetsLoss

both = pytest.mark.parametrize("make", [ExpectedProximityLoss, ProximityTargetsLoss])
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
COUNTS = [10, 0, 60, 30]
GOLD = torch.tensor([0, 2, 3, 2, 2, 3])


def logits(*shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(0)
    return torch.randn(*shape, generator=generator, dtype=dtype).requires_grad_()


@both
def test_the_gold_may_be_an_array(make):
    assert make(COUNTS)(logits(6, 4), GOLD.numpy()) == make(COUNTS)(logits(6, 4), GOLD)


@both
def test_gradients_pass_gradcheck(make):
    loss = make(COUNTS)
    assert torch.autograd.gradcheck(lambda x: loss(x, GOLD), logits(6, 4, dtype=torch.float64))


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1),
    st.sampled_from([0.5, 0.2]),
)
def test_expected_proximity_is_one_minus_cem_for_one_hot_outputs(pairs, tie_weight):
    gold, answers = torch.tensor(pairs).T
    loss = ExpectedProximityLoss(gold.bincount(minlength=5), tie_weight=tie_weight)
    cem = cem_ord_score(gold, answers, labels=range(5), tie_weight=tie_weight)
    assert loss(torch.eye(5).double()[answers].log(), gold) == pytest.approx(1 - cem, abs=1e-12)


def test_proximity_targets_follow_the_definition():
    entropy = -sum(share * math.log2(share) for share in (0.1, 0.6, 0.3))
    prox, outputs = np.array([0.6215, 1.7370, 0.4150]), np.array([0.2, 0.5, 0.3])
    loss = ProximityTargetsLoss([10, 60, 30])(torch.tensor(outputs[None]).log(), torch.tensor([1]))
    assert loss == pytest.approx(-prox @ np.log(outputs) / (1 + entropy), abs=1e-4)


def test_the_minimiser_of_proximity_targets_answers_as_the_decision_rule():
    loss, gold = ProximityTargetsLoss([10, 60, 30]), torch.tensor([0] * 3 + [1] * 5 + [2] * 2)
    outputs = torch.zeros(3, requires_grad=True)
    optimizer = torch.optim.SGD([outputs], lr=1)
    for _ in range(100):
        optimizer.zero_grad()
        loss(outputs.expand(10, 3), gold).backward()
        optimizer.step()
    assert outputs.argmax() == decide([0.3, 0.5, 0.2], [10, 60, 30]) == 0


@both
@devices
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_is_finite_in_half_precision_with_an_empty_class(make, dtype, device):
    extreme = (logits(60_000, 4).detach() * 12_000).to(device, dtype).requires_grad_()
    loss = make(COUNTS).to(device, dtype)(extreme, GOLD.repeat(10_000).to(device))
    loss.backward()
    assert extreme.grad.isfinite().all()
    exact = make(COUNTS)(extreme.detach().cpu().double(), GOLD.repeat(10_000))
    assert loss.item() == pytest.approx(exact.item(), rel=1e-4)


@both
def test_a_class_without_credit_may_be_masked(make):
    masked = torch.tensor([[-math.inf, 0.0, 1.0]])
    assert make([0, 5, 5])(masked, torch.tensor([2])).isfinite()


@both
def test_padding_counts_for_nothing_whatever_its_logits(make):
    padded = torch.cat([logits(6, 4).detach(), torch.full((2, 4), math.nan)]).requires_grad_()
    gold = torch.cat([GOLD, torch.tensor([-100, -100])])
    loss = make(COUNTS)(padded.view(2, 4, 4), gold.view(2, 4))
    loss.backward()
    assert loss == make(COUNTS)(logits(6, 4), GOLD)
    assert not padded.grad[6:].any()


@both
def test_a_batch_of_only_padding_has_no_loss(make):
    loss = make(COUNTS)(logits(2, 4), torch.tensor([-100, -100]))
    loss.backward()
    assert loss == 0


@both
def test_labels_give_the_order_of_a_models_ids(make):
    order = [2, 0, 3, 1]  # the id of the lowest class is 2
    columns = np.argsort(order)
    shuffled = make(np.array(COUNTS)[columns], labels=order)
    loss = shuffled(logits(6, 4)[:, columns], torch.tensor(order)[GOLD])
    assert loss.item() == pytest.approx(make(COUNTS)(logits(6, 4), GOLD).item())


@both
def test_trainer_makes_the_same_update_under_gradient_accumulation(make, tmp_path):
    from transformers import BertConfig, BertForTokenClassification, Trainer, TrainingArguments

    config = BertConfig(vocab_size=9, hidden_size=8, num_hidden_layers=1, num_attention_heads=1)
    config.update({"num_labels": 4, "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0})
    # Batches with unequal numbers of items are where a mean of means goes wrong.
    gold = [[0, -100, -100], [2, 3, 2], [3, 3, 0], [-100, -100, -100]]
    rows = [{"input_ids": [1, 2 + i, 8 - i], "labels": labels} for i, labels in enumerate(gold)]

    def update(steps):
        torch.manual_seed(0)
        model = BertForTokenClassification(config)
        before = model.classifier.weight.detach().clone()
        arguments = TrainingArguments(
            tmp_path,
            per_device_train_batch_size=4 // steps,
            gradient_accumulation_steps=steps,
            max_steps=1,
            optim="sgd",
            learning_rate=1,
            max_grad_norm=0,
            save_strategy="no",
            use_cpu=True,
        )
        Trainer(model, arguments, train_dataset=rows, compute_loss_func=make(COUNTS)).train()
        return model.classifier.weight.detach() - before

    whole = update(1)
    assert whole.abs().max() > 0.01
    torch.testing.assert_close(update(4), whole)


@both
@pytest.mark.parametrize(
    ("gold", "width", "message"),
    [
        ([1], 4, "class id 1, but gold_counts has items only for"),
        ([4], 4, "class id 4"),
        ([-1], 4, "class id -1"),
        ([2.0], 4, "integers"),
        ([2], 3, "4 classes"),
        ([2, 2], 4, "shape"),
    ],
)
def test_refuses_gold_that_has_no_proximity(make, gold, width, message):
    with pytest.raises(ValueError, match=message):
        make(COUNTS)(logits(1, width), torch.tensor(gold))


@pytest.mark.parametrize(
    ("options", "message"), [({"labels": [1, 2]}, "ids 0 to 1"), ({"tie_weight": 1}, "undefined")]
)
def test_refuses_options_that_define_no_loss(options, message):
    with pytest.raises(ValueError, match=message):
        ExpectedProximityLoss([0, 5], **options)


def test_without_torch_deciding_works_and_the_losses_say_what_to_install():
    script = (
        "import sys; sys.modules['torch'] = None; import cem_ord\n"
        "del sys.modules['torch']; print(cem_ord.decide([0, 1], [1, 1]), 'torch' in sys.modules)\n"
        "sys.modules['torch'] = None; import cem_ord.losses"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "1 False\n"
    assert "pip install torch" in done.stderr
