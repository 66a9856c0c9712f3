"""Tasks: one TOML file each, and their data as a `datasets.DatasetDict`."""

from .finding import find_task
from .loading import load_task
from .model import Task
from .task_file import DEFAULT_TASK, built_in_tasks

__all__ = ["DEFAULT_TASK", "Task", "built_in_tasks", "find_task", "load_task"]
