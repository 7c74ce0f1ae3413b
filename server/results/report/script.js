// Shows the details of the chosen line. Text reaches the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);

byId("theme").onclick = () => {
  const root = document.documentElement;
  const dark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = dark ? "light" : "dark";
};

const data = JSON.parse(byId("details").textContent);
const MAX_ON_LINE = 40;
const places = new Map(data?.sites.map((site, at) => [site.n, at]));
// The chosen site's place in data.sites. On a line without sites, it lies between two.
let cursor = -0.5;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function link(hash, ...children) {
  return Object.assign(make("a", "", ...children), { href: "#" + hash });
}

const lineId = (site) => `f${site.f}-${site.l}`;
const placeOf = (site) => `${data.files[site.f]}:${site.l}`;

function rows(...pairs) {
  const present = pairs.filter(([, content]) => content);
  return make("dl", "", ...present.flatMap(([name, content]) => [make("dt", "", name), make("dd", "", content)]));
}

function values(list) {
  return list && make("div", "values", ...list.map((v) => make("span", "", v.t && make("i", "", v.t + " "), v.v)));
}

const nearness = (o) => [o.how === "always" ? "Always" : "Closest", o.near && make("code", "near", o.near)];

function outcome(site, o, at) {
  const test = data.tests?.[o.t - 1], input = data.inputs?.[o.i - 1];
  if (o.c)
    return make("section", site.s === "bug" && at === 0 ? "bug" : "full", make("h4", "", o.v), rows(
      ["Test", test?.values && test.name], ["Input", values(test?.values ?? input)], ["Won by", o.by]));
  return make("section", site.s === "safe" ? "safe" : "part", make("h4", "", o.v), rows(
    nearness(o),
    ["Compared", o.cmp !== o.near && o.cmp && make("code", "", o.cmp)],
    ["Input", values(input)], ["From", o.by], ["Tried", o.tried], ["Guards", o.guards]));
}

function unreached(site) {
  const guard = site.g && data.sites[places.get((site.g - 1) >> 1)];
  const missed = guard?.o?.find((o) => !o.c);
  const why = missed
    ? rows([site.gc ? "Behind" : "Perhaps behind", link("s" + guard.n, make("code", "", guard.t))],
      ["Which was", `${missed.v}, at ${placeOf(guard)}`], nearness(missed))
    : "No missed branch leads here: nothing calls this code, or every run ended before it.";
  return make("section", "none", make("h4", "", "never reached"), why);
}

function describe(site) {
  const outcomes = site.o?.map((o, at) => [o.c ? 1 : 0, outcome(site, o, at)]).sort((a, b) => a[0] - b[0]);
  return make("article", "", make("h3", "", site.t),
    make("small", "", link(lineId(site), placeOf(site)), site.fn && ` in ${site.fn}`),
    ...(outcomes?.map(([, section]) => section) ?? [unreached(site)]));
}

function showFile(number) {
  byId("files").selectedIndex = number;
  for (const listing of byId("listings").children) listing.hidden = listing.id !== "f" + number;
}

function choose(file, line, chosen, scroll) {
  const row = byId(`f${file}-${line}`);
  if (!row) return;
  showFile(file);
  document.querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  const others = data.sites.filter((s) => s.f === file && s.l === line && s !== chosen);
  const sites = chosen ? [chosen, ...others] : others;
  const after = data.sites.findIndex((s) => s.f > file || (s.f === file && s.l > line));
  cursor = sites.length ? places.get(sites[0].n) : (after < 0 ? data.sites.length : after) - 0.5;
  byId("panel").replaceChildren(...sites.slice(0, MAX_ON_LINE).map(describe));
  if (!sites.length) byId("panel").append(make("p", "empty", "This line has no condition."));
  byId("panel").scrollTop = 0;
  const { top, bottom } = row.getBoundingClientRect();
  const floor = innerHeight * (innerWidth > 1000 ? 0.85 : 0.55);
  if (scroll && (top < 60 || bottom > floor)) row.scrollIntoView({ block: "center" });
}

function follow() {
  const [, number] = location.hash.match(/^#s(\d+)$/) ?? [];
  const [, file, line] = location.hash.match(/^#f(\d+)-(\d+)$/) ?? [];
  const site = number && data.sites[places.get(+number)];
  if (site) choose(site.f, site.l, site, true);
  else if (file) choose(+file, +line, null, true);
}

function step(by, wanted) {
  const count = data.sites.length, first = by > 0 ? Math.floor(cursor) + 1 : Math.ceil(cursor) - 1;
  for (let i = 0; i < count; i++) {
    const site = data.sites[(first + by * i + 2 * count) % count];
    if (!wanted(site)) continue;
    history.replaceState(null, "", "#s" + site.n);
    return follow();
  }
}

if (data) {
  const missed = (site) => site.s === "part", any = (site) => site.s !== "safe";
  const keys = { n: () => step(1, missed), p: () => step(-1, missed), j: () => step(1, any), k: () => step(-1, any) };
  byId("next").onclick = keys.n;
  byId("previous").onclick = keys.p;
  byId("files").onchange = (event) => showFile(event.target.selectedIndex);
  addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && event.target.tagName !== "SELECT") keys[event.key]?.();
  });
  // A second click on the same link changes no hash.
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.hash === location.hash) follow();
  });
  addEventListener("hashchange", follow);
  const first = data.sites[places.get(+document.querySelector("#missed li a")?.hash.slice(2))];
  if (first) choose(first.f, first.l, first, false);
  follow();
}
