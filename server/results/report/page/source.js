// The listing of one file, which is drawn when it is opened. listing.go describes its data.
const COLOURS = ["", "keyword", "literal", "comment"];
// The browser lays out only the chunks that are in view. style.css knows this number.
const CHUNK_LINES = 100;

const listings = new Map();
let allInputs;
// The listing on the page, and the chosen site's index in it. On a line without sites, that lies between two.
let drawn, cursor = -0.5;

function loadListing(file) {
  if (!listings.has(file)) listings.set(file, unpack("file-" + file).then((listing) => numberListing(listing, file)));
  return listings.get(file);
}

function numberListing(listing, file) {
  listing.rows.forEach((row, i) => (row.n ??= (listing.rows[i - 1]?.n ?? 0) + 1));
  listing.sites.forEach((site, i) => (site.nth = listing.sites[i - 1]?.line === site.line ? listing.sites[i - 1].nth + 1 : 1));
  return Object.assign(listing, { file, address: addressOf(file) });
}

// Tab passes over the marks, which are thousands. The keys j and k reach them.
function drawMark(listing, siteNumber, className) {
  const site = listing.sites[siteNumber - 1];
  return Object.assign(link(`${listing.address}:${site.line}:${site.nth}`), { className: className + site.state, tabIndex: -1 });
}

function drawRow(listing, row) {
  const code = make("code");
  let parent = code;
  row.t?.forEach((text, i) => {
    const site = row.m?.[i];
    if (site !== row.m?.[i - 1]) parent = site ? code.appendChild(drawMark(listing, site, "")) : code;
    parent.append(row.c?.[i] ? make("i", COLOURS[row.c[i]], text) : text);
  });
  for (const note of row.notes ?? []) code.appendChild(drawMark(listing, note.site, "note ")).append(note.text);
  const number = Object.assign(link(`${listing.address}:${row.n}`, String(row.n)), { tabIndex: -1 });
  return Object.assign(make("p", row.s, number, code), { id: "line-" + row.n });
}

function drawListing(listing) {
  const chunks = make("div", "", listing.note && make("div", "warning", listing.note));
  for (let first = 0; first < listing.rows.length; first += CHUNK_LINES) {
    const rows = listing.rows.slice(first, first + CHUNK_LINES).map((row) => drawRow(listing, row));
    chunks.append(make("div", rows.length === CHUNK_LINES ? "chunk" : "", ...rows));
  }
  byId("listing").replaceChildren(chunks);
  byId("listing").scrollTop = 0;
  byId("file-name").textContent = index.files[listing.file].name;
  drawn = listing;
}

function scrollToRow(element) {
  // The chunks around the row must have their true heights, or it would move when they get them.
  const chunk = element.parentElement;
  for (const near of [chunk.previousElementSibling, chunk, chunk.nextElementSibling]) near?.classList.remove("chunk");
  const view = byId("listing").getBoundingClientRect(), row = element.getBoundingClientRect();
  if (row.top >= view.top && row.bottom <= view.bottom - row.height) return;
  byId("listing").scrollTop += row.top - view.top - Math.max(0, (view.height - row.height) / 3);
}

function choose(line, nth, inputs) {
  const { sites } = drawn, row = drawn.rows.find((each) => each.n === line);
  const onLine = sites.filter((site) => site.line === line && !site.repeats);
  const chosen = onLine.find((site) => site.nth >= nth) ?? onLine[0];
  const later = sites.findIndex((site) => site.line > (line ?? -1));
  cursor = chosen ? sites.indexOf(chosen) : (later < 0 ? sites.length : later) - 0.5;
  fillPanel(drawn, row, chosen ? [chosen, ...onLine.filter((site) => site !== chosen)] : [], inputs);
  document.querySelector(".chosen")?.classList.remove("chosen");
  if (!row) return;
  byId("line-" + line).classList.add("chosen");
  scrollToRow(byId("line-" + line));
}

// Returns the address of the next or the previous site whose state is wanted, in this file or another.
async function findSite(by, isWanted) {
  const count = index.files.length, start = drawn.file;
  for (let i = 0; i <= count; i++) {
    const file = (start + by * i + count) % count;
    if (!index.files[file].states.some(isWanted)) continue;
    const { sites } = await loadListing(file);
    const fits = (site, at) => isWanted(site.state) && !site.repeats && (i > 0 || by * (at - cursor) > 0);
    const site = by > 0 ? sites.find(fits) : sites.findLast(fits);
    if (site) return addressOf(file, site.line, site.nth);
  }
}
