// The overview's sortable tables. Each has a group of rows for the library, the harness and the system.
const LIBRARY = 0;
// How many rows a group shows at first, and how many more at each request.
const FIRST_LIBRARY_ROWS = 10, FIRST_OTHER_ROWS = 3, MORE_ROWS = 200;

// A column draws its cell of a row, and gives the key to sort by. Its first order is descending if `down`.
function shareColumn(title, field) {
  const draw = (row) => {
    const [covered, total] = row[field];
    const bar = Object.assign(make("progress"), { max: total || 1, value: covered, ariaHidden: "true" });
    return [percent(row[field]), total > 0 && make("small", "", `${comma(covered)}/${comma(total)}`), total > 0 && bar];
  };
  return { title, className: "share " + field, draw, key: (row) => (row[field][1] ? row[field][0] / row[field][1] : Infinity) };
}

const countColumn = (title, count) => ({ title, className: "count", draw: (row) => [comma(count(row))], key: count, down: true });
const missedColumn = countColumn("lines missed", (row) => row.lines[1] - row.lines[0]);
const nameColumn = (title, draw) => ({ title, className: "name", draw, key: (row) => row.name });

const functionColumn = nameColumn("function", (f) => [
  link(addressOf(f.file, f.line), make("code", "", f.name)),
  make("small", "", `${index.files[f.file].name}:${f.line}`, f.unknown && " · may have run"),
]);

function drawGroup(part, rows, columns, hasHeading) {
  const wideCell = (tag, content) => make("tr", "", Object.assign(make(tag, "wide", content), { colSpan: columns.length }));
  const group = make("tbody", "", hasHeading && wideCell("th", index.parts[part]));
  let shown = 0;
  const showMore = (count) => {
    const added = rows.slice(shown, shown + count).map((row) =>
      make("tr", "", ...columns.map((column) => make("td", column.className, ...column.draw(row)))));
    shown += added.length;
    group.append(...added);
    if (shown === rows.length) return added;
    const left = rows.length - shown;
    const button = make("button", "", left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${comma(left)}` : `Show the other ${left}`);
    const row = group.appendChild(wideCell("td", button));
    button.onclick = () => {
      row.remove();
      showMore(MORE_ROWS)[0].querySelector("a")?.focus();
    };
    return added;
  };
  showMore(part === LIBRARY ? FIRST_LIBRARY_ROWS : FIRST_OTHER_ROWS);
  return group;
}

function drawTable(section, rows, columns, firstColumn) {
  const groups = index.parts.map((_, part) => rows.filter((row) => row.part === part));
  const hasHeadings = groups[LIBRARY].length < rows.length;
  const headings = columns.map((column) => make("th", column.className, make("button", "", column.title)));
  const head = make("thead", "", make("tr", "", ...headings));
  const table = section.appendChild(make("table", "sortable", head));
  const sortBy = (column, heading) => {
    const down = heading.ariaSort ? heading.ariaSort === "ascending" : column.down;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = down ? "descending" : "ascending";
    const order = (a, b) => (down ? -1 : 1) * ((column.key(a) > column.key(b)) - (column.key(a) < column.key(b)));
    while (head.nextSibling) head.nextSibling.remove();
    groups.forEach((group, part) => {
      if (group.length) table.append(drawGroup(part, group.sort(order), columns, hasHeadings));
    });
  };
  columns.forEach((column, i) => (headings[i].firstChild.onclick = () => sortBy(column, headings[i])));
  sortBy(firstColumn, headings[columns.indexOf(firstColumn)]);
}

// A folder's row sums up the files that lie directly in it.
function sumFolders(files) {
  const folders = new Map();
  for (const file of files) {
    const name = file.name.slice(0, file.name.lastIndexOf("/") + 1) || "./";
    const key = file.part + name;
    if (!folders.has(key)) folders.set(key, { name, part: file.part, lines: [0, 0], functions: [0, 0], branches: [0, 0] });
    for (const field of ["lines", "functions", "branches"])
      file[field].forEach((count, i) => (folders.get(key)[field][i] += count));
  }
  return [...folders.values()];
}

function drawUnentered(functions) {
  const never = functions.filter((f) => f.why), unknown = functions.filter((f) => f.unknown).length;
  const section = byId("unentered");
  section.querySelector("small").textContent =
    (never.length ? comma(never.length) : "none") + (unknown ? `; of ${comma(unknown)} more, fizz cannot tell` : "");
  if (!never.length) return section.querySelector("p").remove();
  const hiddenColumn = countColumn("lines, with callees", (f) => f.hidden);
  const whyColumn = { title: "nearest reason", className: "why", draw: (f) => [drawPhrase(f.why)], key: (f) => f.reason };
  for (const f of never) f.reason = f.why.map((piece) => piece.t).join("");
  drawTable(section, never, [functionColumn, hiddenColumn, whyColumn], hiddenColumn);
}

function drawTables() {
  const lines = shareColumn("lines", "lines"), branches = shareColumn("branches", "branches");
  const shares = [missedColumn, lines, branches, shareColumn("functions", "functions")];
  const files = index.files.map((file, number) => ({ ...file, number })).filter((file) => file.lines[1] || file.branches[1]);
  const functions = index.functions.map((f) => ({ ...f, part: index.files[f.file].part }));
  const fileColumn = nameColumn("file", (file) => [link(addressOf(file.number), file.name)]);
  drawUnentered(functions);
  drawTable(byId("folders"), sumFolders(files), [nameColumn("folder", (folder) => [folder.name]), ...shares], missedColumn);
  drawTable(byId("files"), files, [fileColumn, ...shares], missedColumn);
  drawTable(byId("functions"), functions, [functionColumn, missedColumn, lines, branches], missedColumn);
}

if (byId("files")) drawTables();
