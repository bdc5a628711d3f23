// Shows only the chains that meet every filter.

const form = document.querySelector("form");
const menus = [...form.querySelectorAll("select")];
const total = form.querySelector("output").value;
const meetings = [...document.querySelectorAll("section")].map((section) => ({
  section,
  chains: [...section.querySelectorAll("article")].map((article) => ({
    article,
    text: `${section.firstChild.textContent} ${article.id} ${article.textContent}`.toLowerCase(),
  })),
}));

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\s+/);
  const chosen = menus.filter((menu) => menu.value);
  let shown = 0;
  for (const { section, chains } of meetings) {
    const before = shown;
    for (const { article, text } of chains) {
      const matches =
        words.every((word) => text.includes(word)) &&
        chosen.every((menu) => article.dataset[menu.name].split("|").includes(menu.value));
      article.hidden = !matches;
      shown += matches;
    }
    section.hidden = shown === before;
  }
  const filtered = chosen.length > 0 || words.some(Boolean);
  for (const menu of menus) menu.classList.toggle("chosen", chosen.includes(menu));
  form.querySelector("button").hidden = !filtered;
  form.querySelector("output").textContent = filtered ? `${shown} of ${total}` : total;
  document.getElementById("no-match").hidden = shown > 0 || !filtered;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The fields are emptied only after this event.
form.addEventListener("reset", () => setTimeout(filter));
// A browser may put the last visit's choices back after the script has run.
addEventListener("pageshow", filter);
form.hidden = meetings.length === 0;
