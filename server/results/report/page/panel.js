// The panel that explains the chosen line.
const MAX_ON_LINE = 40;

function facts(...pairs) {
  const present = pairs.filter(([, content]) => content);
  return make("dl", "", ...present.flatMap(([name, content]) => [make("dt", "", name), make("dd", "", content)]));
}

function drawValues(list) {
  return list && make("div", "values", ...list.map((v) => make("span", "", v.t && make("i", "", v.t + " "), v.v)));
}

function drawOutcome(site, outcome, inputs) {
  const test = inputs.tests?.[outcome.test - 1], input = inputs.inputs?.[outcome.input - 1];
  const heading = make("h4", "", outcome.verdict);
  if (outcome.covered) {
    const isFault = site.state === "bug" && outcome === site.outcomes[0];
    return make("section", isFault ? "bug" : "full", heading, facts(
      ["Test", test?.values && test.name], ["Input", drawValues(test?.values ?? input)], ["Won by", outcome.by]));
  }
  return make("section", site.state === "safe" ? "safe" : "part", heading, facts(
    [outcome.nearness === "always" ? "Always" : "Closest", outcome.closest && make("code", "near", outcome.closest)],
    ["Compared", outcome.comparison !== outcome.closest && outcome.comparison && make("code", "", outcome.comparison)],
    ["Guards", outcome.guards], ["May help", outcome.advice && drawPhrase(outcome.advice)],
    ["Input", drawValues(input)], ["From", outcome.by], ["Tried", outcome.tried]));
}

function drawReason(state, reason) {
  const isKnown = state !== "open";
  return make("section", isKnown ? "none" : "open", make("h4", "", isKnown ? "not seen to run" : "not known"), drawPhrase(reason));
}

function drawSite(listing, site, inputs) {
  const missedFirst = site.outcomes?.toSorted((a, b) => !!a.covered - !!b.covered);
  return make("article", "",
    make("h3", "", site.lead && make("span", "", site.lead + " "), site.text),
    make("small", "", `line ${site.line}`, site.function && ` in ${site.function}`),
    ...(missedFirst?.map((outcome) => drawOutcome(site, outcome, inputs)) ?? [drawReason(site.state, listing.reasons[site.why - 1])]));
}

function drawLine(listing, row) {
  const reason = listing.reasons?.[row.w - 1];
  const plain = make("p", "", row.s ? "This line ran." : "This line has no code of its own.");
  return make("article", "", make("h3", "", `line ${row.n}`), reason ? drawReason(row.s, reason) : plain);
}

// Without a row, it shows the file as a whole. The sites are those of the row.
function fillPanel(listing, row, sites, inputs) {
  const file = index.files[listing.file];
  const share = (field) => [field, `${percent(file[field])}, ${comma(file[field][0])} of ${comma(file[field][1])}`];
  const whole = () => make("article", "", facts(share("lines"), share("branches"), share("functions")),
    make("p", "empty", "Choose a marked condition or a line's number to see how it was covered, or why not. " +
      "The keys j and k step through the conditions, and n and p through the missed ones."));
  const articles = sites.slice(0, MAX_ON_LINE).map((site) => drawSite(listing, site, inputs));
  if (!articles.length) articles.push(row ? drawLine(listing, row) : whole());
  byId("panel").replaceChildren(...articles);
  byId("panel").scrollTop = 0;
}
