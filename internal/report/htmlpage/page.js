// Search, filters and keys. The page can be read without them.
(() => {
  "use strict";
  const search = document.getElementById("search");
  if (!search) return;
  const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
  const buttons = all("#filters button");
  const cases = all(".case");
  const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
  let texts; // of the cases, read at the first search

  // A case is shown if it has one of the chosen statuses, and every word of the search.
  function narrow() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const statuses = buttons.filter(isPressed).map((button) => button.value);
    if (words.length) texts ??= cases.map((c) => c.textContent.toLowerCase());
    const perParent = new Map();
    let shown = 0;
    cases.forEach((c, i) => {
      const wanted = (!statuses.length || statuses.includes(c.classList[1])) &&
        words.every((word) => texts[i].includes(word));
      if (c.hidden === wanted) c.hidden = !wanted;
      perParent.set(c.parentNode, (perParent.get(c.parentNode) ?? 0) + wanted);
      shown += wanted;
    });
    for (const [parent, n] of perParent) {
      parent.hidden = !n;
      parent.style.setProperty("--n", n);
    }
    const others = document.getElementById("others");
    if (others) others.hidden = !others.querySelector(".group:not([hidden])");
    const narrowed = words.length + statuses.length > 0;
    document.querySelector("main").classList.toggle("narrowed", narrowed);
    document.getElementById("shown").textContent = narrowed ? `${shown} of ${cases.length} shown` : "";
  }

  function visit(c) {
    c.scrollIntoView({block: "nearest"});
    c.firstElementChild.focus({preventScroll: true});
  }

  function move(by) {
    let i = cases.indexOf(document.activeElement.closest(".case")) + by;
    while (cases[i]?.hidden) i += by;
    if (cases[i]) visit(cases[i]);
  }

  search.hidden = false;
  search.addEventListener("input", narrow);
  for (const button of buttons) {
    button.disabled = false;
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", !isPressed(button));
      narrow();
    });
  }
  document.querySelector("#timeline svg")?.addEventListener("click", (event) => {
    const c = document.getElementById(event.target.dataset.case);
    if (!c) return;
    c.open = true;
    visit(c);
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = event.target === search;
    if (event.key === "Escape") {
      search.value = "";
      for (const button of buttons) button.setAttribute("aria-pressed", false);
      narrow();
    } else if (event.key === (typing ? "Enter" : "j")) {
      move(1);
    } else if (!typing && event.key === "k") {
      move(-1);
    } else if (!typing && event.key === "/") {
      search.focus();
      search.select();
    } else {
      return;
    }
    event.preventDefault();
  });
})();
