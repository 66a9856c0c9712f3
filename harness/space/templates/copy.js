document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".code > .copy")) return;
  await navigator.clipboard.writeText(target.nextElementSibling.textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
