// The copy buttons, and links that open what they lead to. The page reads well without them.
"use strict";

document.addEventListener("click", async ({ target }) => {
  if (target.matches("a[href^='#']")) unfold(target.hash);
  if (!target.matches(".copyable button")) return;
  const text = target.closest(".copyable").querySelector(".text");
  try {
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(text);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

function unfold(hash) {
  const place = document.getElementById(hash.slice(1));
  if (place instanceof HTMLDetailsElement) place.open = true;
}

unfold(location.hash);
