// Sorting, filtering and printing. Here and in the explorer, users' text enters the page only as text.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function element(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

function sortBy(heading) {
  const table = heading.closest("table"), numeric = heading.classList.contains("number");
  const wasDescending = heading.ariaSort ? heading.ariaSort === "descending" : !numeric;
  for (const other of all("th", table)) other.ariaSort = null;
  heading.ariaSort = wasDescending ? "ascending" : "descending";
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex], text = cell.dataset.value ?? cell.textContent.trim();
    const key = numeric ? parseFloat(text.replaceAll(",", "")) : text;
    return { row, key, empty: key === "" || Number.isNaN(key) };
  });
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  keyed.sort((a, b) => a.empty - b.empty || (wasDescending ? 1 : -1) * compare(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

for (const heading of all(".sortable thead th")) {
  heading.append(element("button", { onclick: () => sortBy(heading) }, ...heading.childNodes));
}

for (const button of all(".filter button")) {
  button.onclick = () => {
    const verdicts = button.dataset.show.split(" ");
    for (const other of all(".filter button")) other.ariaPressed = other === button;
    for (const row of all(".cells tbody tr")) row.hidden = !verdicts.includes(row.dataset.verdict);
  };
}

addEventListener("beforeprint", () => {
  const folded = all("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});

// The contents bar marks the section that is being read.
const sectionWatcher = new IntersectionObserver(
  (entries) => {
    const current = entries.find((entry) => entry.isIntersecting)?.target;
    for (const link of current ? all("nav a") : []) link.ariaCurrent = link.hash === `#${current.id}` || null;
  },
  { rootMargin: "-25% 0px -74% 0px" },
);
all("section").forEach((section) => sectionWatcher.observe(section));
