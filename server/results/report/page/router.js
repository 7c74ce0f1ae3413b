// Shows what the address names, and handles the keys. The address is all the state that a link needs.
const pageTitle = document.title;
// Where the reader left the overview.
let left;

function parseAddress() {
  if (!location.hash.startsWith("#/")) return undefined;
  let name = location.hash.slice(2);
  try {
    name = decodeURIComponent(name);
  } catch {
    return undefined;
  }
  // A name may itself end in a colon and a number, so the longest one that is a file's wins.
  const numbers = [];
  for (;;) {
    const file = index.files.findIndex((each) => each.name === name);
    const [, rest, number] = name.match(/^(.*):(\d+)$/s) ?? [];
    if (file >= 0) return { file, line: numbers[0], nth: numbers[1] };
    if (!rest) return undefined;
    name = rest;
    numbers.unshift(+number);
  }
}

function setReading(reading) {
  document.body.classList.toggle("reading", reading);
  byId("overview").hidden = reading;
  byId("source").hidden = !reading;
}

function showOverview() {
  if (byId("source").hidden) return;
  setReading(false);
  document.title = pageTitle;
  const section = byId(location.hash.slice(1));
  if (section && left?.hash !== location.hash) return section.scrollIntoView();
  left?.focus?.focus({ preventScroll: true });
  scrollTo(0, left?.top ?? 0);
}

async function follow(from) {
  const place = parseAddress();
  if (!place) return showOverview();
  if (byId("source").hidden) left = { top: scrollY, focus: document.activeElement, hash: from };
  const { hash } = location;
  allInputs ??= unpack("inputs");
  const [listing, inputs] = await Promise.all([loadListing(place.file), allInputs]);
  if (hash !== location.hash) return;
  setReading(true);
  if (listing !== drawn) drawListing(listing);
  choose(place.line, place.nth, inputs);
  document.title = `${index.files[place.file].name} · ${pageTitle}`;
  if (!document.activeElement.closest("#source nav")) byId("listing").focus({ preventScroll: true });
}

// Each move waits for the one before, so that keys which are pressed quickly all count.
let moves = Promise.resolve();
const enqueue = (move) => (moves = moves.then(move).catch(reportError));

// Stepping replaces the address, so that Back leaves the source at once.
function step(by, isWanted) {
  enqueue(async () => {
    if (byId("source").hidden) return;
    const address = await findSite(by, isWanted);
    if (!address) return;
    history.replaceState(null, "", address);
    await follow();
  });
}

const isMissed = (state) => state === "part", isMarked = (state) => state !== "safe";
const keys = {
  n: () => step(1, isMissed),
  p: () => step(-1, isMissed),
  j: () => step(1, isMarked),
  k: () => step(-1, isMarked),
  o: () => byId("back").click(),
  "/": () => {
    searchBox.focus();
    searchBox.select();
  },
};
byId("next").onclick = keys.n;
byId("previous").onclick = keys.p;
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === searchBox || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});
// A second click on the same link changes no address.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) enqueue(() => follow());
});
addEventListener("hashchange", (event) => enqueue(() => follow(new URL(event.oldURL).hash)));
enqueue(() => follow());
