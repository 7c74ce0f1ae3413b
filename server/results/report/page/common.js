// What the page's scripts share. They are joined into one. Text reaches the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

const link = (href, ...children) => Object.assign(make("a", "", ...children), { href });
const comma = new Intl.NumberFormat("en").format;

// Never rounded up to 100.
const percent = ([covered, total]) => (total ? Math.floor((covered * 1000) / total) / 10 + "%" : "–");

// The address of a file, a line, or the nth site on a line. names.go writes the same.
function addressOf(file, line, nth) {
  const name = index.files[file].name.split("/").map(encodeURIComponent).join("/");
  return "#/" + [name, line, nth].filter((part) => part !== undefined).join(":");
}

function drawPhrase(pieces) {
  return make("span", "", ...pieces.map(({ t: text, c: isCode, a: address }) => {
    const content = isCode ? make("code", "", text) : text;
    return address ? link(address, content) : content;
  }));
}

// Each file's listing lies compressed in an element, so that opening the page costs nothing for it.
async function unpack(id) {
  const packed = atob(byId(id).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

byId("theme").onclick = () => {
  const root = document.documentElement;
  const dark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = dark ? "light" : "dark";
};
