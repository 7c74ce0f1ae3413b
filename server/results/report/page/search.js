// The box that finds any file or function by a part of its name.
const MAX_MATCHES = 50;
const searchBox = byId("search"), matchList = byId("matches");
let activeMatch = 0;

function findMatches(query) {
  const candidates = [
    ...index.files.map((file, number) => ({
      name: file.name, short: file.name.split("/").pop(), remark: `${percent(file.lines)} of lines`, place: [number],
    })),
    ...index.functions.map((f) => ({
      name: f.name, short: f.name.split("(")[0].split("::").pop(), place: [f.file, f.line],
      remark: `${index.files[f.file].name} · ${f.why ? "not seen to run" : percent(f.lines) + " of lines"}`,
    })),
  ];
  // The very name comes first, then those that begin so.
  const rank = ({ short }) => (short.toLowerCase() === query ? 0 : short.toLowerCase().startsWith(query) ? 1 : 2);
  return candidates
    .filter(({ name }) => name.toLowerCase().includes(query))
    .sort((a, b) => rank(a) - rank(b) || a.name.length - b.name.length);
}

function showMatches(shown) {
  matchList.hidden = !shown;
  searchBox.ariaExpanded = String(shown);
}

function activateMatch(number) {
  const options = matchList.querySelectorAll("a");
  if (!options.length) return searchBox.removeAttribute("aria-activedescendant");
  activeMatch = (number + options.length) % options.length;
  options.forEach((option, i) => (option.ariaSelected = String(i === activeMatch)));
  searchBox.setAttribute("aria-activedescendant", options[activeMatch].id);
  options[activeMatch].scrollIntoView({ block: "nearest" });
}

function search() {
  const query = searchBox.value.trim().toLowerCase();
  const matches = query ? findMatches(query) : [];
  matchList.replaceChildren(...matches.slice(0, MAX_MATCHES).map((match, i) => Object.assign(
    link(addressOf(...match.place), make("code", "", match.name), make("small", "", match.remark)),
    { id: "match-" + i, role: "option", tabIndex: -1 })));
  if (!matches.length) matchList.append(make("p", "empty", "No file or function has that in its name."));
  if (matches.length > MAX_MATCHES) matchList.append(make("p", "empty", `and ${comma(matches.length - MAX_MATCHES)} more`));
  showMatches(query !== "");
  activateMatch(0);
}

searchBox.oninput = searchBox.onfocus = search;
searchBox.onblur = () => showMatches(false);
// A click on a match must not close the list before it lands.
matchList.onmousedown = (event) => event.preventDefault();
matchList.onclick = () => searchBox.blur();
searchBox.onkeydown = (event) => {
  const action = {
    ArrowDown: () => activateMatch(activeMatch + 1),
    ArrowUp: () => activateMatch(activeMatch - 1),
    Enter: () => byId("match-" + activeMatch)?.click(),
    Escape: () => (document.body.classList.contains("reading") ? byId("listing").focus() : searchBox.blur()),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
};
