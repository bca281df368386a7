"use strict";
// The address holds all state. Each item's state and reason arrive computed: this only lays them
// out. Users' text goes into the page as text nodes, and never as markup.
const byId = (id) => document.getElementById(id);
const [about, places, columns] = ["about", "places", "columns"].map((id) => JSON.parse(byId(id).textContent));
const { words } = about;
const PAGE_ROWS = 50, MOST_OPTIONS = 500, FILTERS = ["state", "reason", "kind", "owner", "action"];
const STATES = Object.keys(about.states), REASONS = Object.values(about.reasons);
const EVERY = columns.id.map((_, at) => at);

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const numbers = new Intl.NumberFormat("en-US");
const count = (number) => numbers.format(number);
const things = (number, one, many = one + "s") => `${count(number)} ${number === 1 ? one : many}`;
const fold = (text) => text.normalize("NFC").toLowerCase();
const listNamed = (id) => (Object.hasOwn(about.lists, id) ? about.lists[id] : null);
// Control characters and direction overrides could disguise a name.
const plain = (text) => String(text).replace(
  /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
  (char) => "\\u" + char.charCodeAt(0).toString(16).padStart(4, "0"));
const clip = (text, most = 120) => (text.length > most ? `${text.slice(0, most - 41)}…${text.slice(-40)}` : text);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((x) => x != null && x !== false).map((x) => (x instanceof Node ? x : plain(x))));
  return made;
}

function cached(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

// The address

const current = () => new URLSearchParams(location.hash.slice(1));

function address(changes, from = current()) {
  const next = new URLSearchParams(from);
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return "#" + next;
}

function go(changes, how = "pushState") {
  history[how](null, "", address({ page: null, ...changes }));
  show();
}

const link = (changes, text, from = "") => element("a", { href: address(changes, from) }, text);
const itemLink = (id) => link({ item: id }, clip(id), current());

// Filtering and sorting

const nameOf = (at) => columns.title[at] || columns.path[at] || columns.id[at];
const searched = cached(() => EVERY.map((at) =>
  fold([columns.id[at], columns.title[at], columns.path[at], columns.owner[at]].join("\n"))));
const CODES = { state: STATES, reason: Object.keys(about.reasons) };
const valuesOf = cached((name) => (CODES[name] ? columns[name].map((code) => CODES[name][code]) : columns[name]));
const inList = (id) => (!id ? EVERY : Object.hasOwn(places, id) ? places[id] : []);

// For each filter, how many of a list's items have each value, the commonest first.
const tallies = cached((list) => Object.fromEntries(FILTERS.map((name) => {
  const counts = new Map(), values = valuesOf(name);
  const add = (value) => counts.set(value, (counts.get(value) ?? 0) + 1);
  for (const at of inList(list)) {
    if (values[at] !== null) name === "action" ? values[at].split(" ").forEach(add) : add(values[at]);
  }
  return [name, [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_OPTIONS)];
})));

// Each item's rank by a column, or -1 without a value, so that a sort compares only numbers.
const ranks = cached((name) => {
  if (name === "id") return EVERY;
  const values = name === "title" ? EVERY.map((at) => nameOf(at).toLowerCase()) : columns[name];
  const distinct = [...new Set(values)].filter((value) => value !== null);
  const rank = new Map(distinct.sort((a, b) => (a < b ? -1 : 1)).map((value, at) => [value, at]));
  return values.map((value) => rank.get(value) ?? -1);
});

const COLUMNS = {
  title: [capital(words.item), (at) => [
    link({ item: columns.id[at] }, clip(nameOf(at)), current()),
    element("small", {}, [...new Set([columns.id[at], columns.path[at]])]
      .filter((x) => x && x !== nameOf(at)).map((x) => clip(x)).join(" · ")),
  ]],
  state: ["State", (at) => badge(at)],
  kind: ["Kind", (at) => columns.kind[at] && clip(columns.kind[at])],
  owner: ["Owner", (at) => columns.owner[at] && clip(columns.owner[at])],
  age: ["Age", (at) => columns.age[at] !== null && things(columns.age[at], "day")],
  reason: ["Reason", (at) => REASONS[columns.reason[at]]],
  action: ["Action", (at) => columns.action[at]?.replaceAll(" ", ", ")],
};
const SHOWN = Object.keys(COLUMNS).filter((name) => name === "title" || columns[name].some((x) => x !== null));
const SORTS = ["id", ...SHOWN];

function badge(at) {
  const state = STATES[columns.state[at]];
  return element("span", { className: `badge ${state}` }, about.states[state]);
}

function sorted(found, sort) {
  const name = sort.replace(/^-/, ""), size = EVERY.length;
  if (!SORTS.includes(name)) return found;
  const rank = ranks(name), keys = new Float64Array(found.length);
  found.forEach((at, place) => {
    const key = rank[at] < 0 ? size + 1 : name === sort ? rank[at] : size - rank[at];
    keys[place] = key * size + place;
  });
  keys.sort();
  return found.map((_, place) => found[keys[place] % size]);
}

function matching(wanted) {
  let found = inList(wanted.get("list"));
  for (const name of FILTERS) {
    const value = wanted.get(name), values = valuesOf(name);
    if (value) found = found.filter((at) => (name === "action" ? values[at]?.split(" ").includes(value) : values[at] === value));
  }
  const query = (wanted.get("q") ?? "").trim();
  for (const word of new Set(fold(query).split(/\s+/).filter(Boolean))) {
    const texts = searched();
    found = found.filter((at) => texts[at].includes(word));
  }
  if (wanted.get("sort")) return sorted(found, wanted.get("sort"));
  const exact = query ? found.findIndex((at) => columns.id[at] === query) : -1;
  return exact > 0 ? [found[exact]].concat(found.slice(0, exact), found.slice(exact + 1)) : found;
}

// The table

function choices(name, list) {
  if (name === "list") return Object.entries(about.lists).map(([id, each]) => [id, `${each.title} (${count(each.named)})`]);
  if (name === "sort") {
    return SORTS.flatMap((each) => [[each, `${capital(each)} ↑`], [`-${each}`, `${capital(each)} ↓`]]);
  }
  const label = (value) => ({ state: about.states, reason: about.reasons })[name]?.[value] ?? clip(value);
  return tallies(list)[name].map(([value, number]) => [value, `${label(value)} (${count(number)})`]);
}

let optionsFor = null;

function showControls(wanted) {
  const list = wanted.get("list") ?? "", isNewList = list !== optionsFor;
  optionsFor = list;
  if (byId("q").value !== (wanted.get("q") ?? "")) byId("q").value = wanted.get("q") ?? "";
  for (const name of ["list", ...FILTERS, "sort"]) {
    const select = byId(name), value = wanted.get(name) ?? "";
    if (isNewList) {
      const options = [["", name === "sort" ? "Default" : "All"], ...choices(name, list)];
      select.replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
    }
    select.querySelector(".other")?.remove();
    if (![...select.options].some((each) => each.value === value)) {
      select.append(element("option", { value, className: "other" }, clip(value)));
    }
    select.value = value;
    select.parentElement.hidden = select.options.length < 2;
  }
  const sort = wanted.get("sort");
  SHOWN.forEach((name, at) => {
    const order = sort === name ? "ascending" : sort === `-${name}` ? "descending" : "none";
    byId("rows").tHead.rows[0].cells[at].setAttribute("aria-sort", order);
  });
  byId("clear").hidden = !["q", "list", ...FILTERS].some((name) => wanted.get(name));
}

function aboutList(id) {
  const list = listNamed(id);
  if (!list) return id ? [`This week's report has no ${words.items} in a list called ${clip(id)}.`] : [];
  const held = inList(id).length;
  return [
    held < list.named && `This page holds ${count(held)} of the list's ${count(list.named)} ${words.items}. `,
    list.caveat && `${list.caveat} `,
    list.file && element("a", { href: list.file }, "The whole list as CSV, with the report's columns"),
  ];
}

let pageNumber = 1;

function showTable(wanted) {
  const found = matching(wanted), pages = Math.max(1, Math.ceil(found.length / PAGE_ROWS));
  pageNumber = Math.min(pages, Math.max(1, parseInt(wanted.get("page"), 10) || 1));
  const first = (pageNumber - 1) * PAGE_ROWS, rows = found.slice(first, first + PAGE_ROWS);
  showControls(wanted);
  byId("heading").textContent = plain(listNamed(wanted.get("list"))?.title ?? capital(words.items));
  byId("about-list").replaceChildren(element("span", {}, aboutList(wanted.get("list"))));
  byId("count").textContent = things(found.length, words.item, words.items);
  byId("rows").tBodies[0].replaceChildren(...rows.map((at) => element("tr", {},
    SHOWN.map((name) => element("td", { className: `by-${name}` }, COLUMNS[name][1](at))))));
  byId("rows").hidden = byId("download").disabled = !found.length;
  byId("pager").hidden = pages < 2;
  byId("range").textContent = `${count(first + 1)} to ${count(first + rows.length)}`;
  byId("previous").disabled = pageNumber === 1;
  byId("next").disabled = pageNumber === pages;
}

function download() {
  const formula = new RegExp(about.csv.formula), controls = new RegExp(about.csv.controls, "g");
  const cell = (value) => (typeof value !== "string" ? value
    : `"${value.replace(controls, "\ufffd").replace(formula, "'$1").replaceAll('"', '""')}"`);
  const fields = {
    item_id: columns.id, title: columns.title, path: columns.path, kind: columns.kind, owner: columns.owner,
    age_days: columns.age, state: valuesOf("state"), reason: columns.reason.map((code) => REASONS[code]),
    action: columns.action,
  };
  if (!columns.title.some((title) => title !== null)) delete fields.title;
  const arrays = Object.values(fields), wanted = current();
  const lines = matching(wanted).map((at) => arrays.map((values) => cell(values[at])).join(","));
  const href = URL.createObjectURL(new Blob([`${Object.keys(fields)}\n${lines.join("\n")}\n`], { type: "text/csv" }));
  element("a", { href, download: `${wanted.get("list") || "items"}-${about.week}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// One item

const detailLines = cached(() => byId("details").textContent.split("\n"));

function detailsOf(at) {
  const cells = detailLines()[at].split("\t");
  const parsed = (cell) => (!cell || /^-?(NaN|Infinity)$/.test(cell) ? null : JSON.parse(cell));
  return Object.fromEntries(about.details.map((name, place) => [name, parsed(cells[place])]));
}

function time(seconds) {
  const date = new Date(seconds * 1000);
  return isNaN(date) ? "an unreadable time" : date.toISOString().replace(/T(\d\d:\d\d).*/, " $1");
}

function facts(title, pairs) {
  const known = pairs.filter(([, value]) => value !== null && value !== undefined && value !== false);
  return known.length ? [element("h3", {}, title), element("dl", {}, known.map(([term, value, note]) =>
    element("div", {}, element("dt", {}, term), element("dd", {}, value, note && element("small", {}, note)))))] : [];
}

function serves(item, surface, plural) {
  const log = about.surfaces[surface], total = item[`${surface}_serves`];
  const { basis, reason } = total ? log.some : log.none;
  const says = basis === "not_measurable" ? "Not measurable" : !total ? "None logged"
    : `${count(item[`${surface}_requests`] ?? 0)} of the week's ${count(log.requests)}, and `
      + `${basis === "lower_bound" ? "at least " : ""}${things(total, "serve")} in all`;
  return [capital(plural), says, reason];
}

function effect(found) {
  if (!found) return [];
  const [size, low, high] = found.ends.map((end) => end === null ? null : Number(end.toPrecision(3)));
  return [
    ["Verdict", capital(found.verdict), found.reason],
    ["Effect on the outcome", low !== null && `${size} (${low} to ${high})`],
  ];
}

function events(item) {
  const span = (surface) => (item[`${surface}_first_at`] === item[`${surface}_last_at`]
    ? [[item[`${surface}_last_at`], `Served (${words[surface]})`]]
    : [[item[`${surface}_first_at`], `First served (${words[surface]})`],
      [item[`${surface}_last_at`], `Last served (${words[surface]})`]]);
  return [
    [item.created_at, "Created"],
    [item.first_seen_at, "First seen in a snapshot"],
    [item.changed_at, "Last seen to have changed"],
    ...span("brief"), ...span("search"),
    [item.counter ? item.last_accessed_at : null, "Its counter last moved"],
    [item.replaced_at, item.is_dated ? "Replaced" : "Replaced by this time"],
    [item.expired_at, "Expired"],
    [item.gone_by, "Gone from the store by this time"],
  ].filter(([at]) => at !== null).sort((a, b) => a[0] - b[0]).map(([at, what]) => [time(at), what]);
}

function titleOf(id) {
  const title = columns.title[columns.id.indexOf(id)];
  return [title ? `: ${title}` : "."];
}

function described(at) {
  const item = detailsOf(at), state = STATES[columns.state[at]];
  const filter = (name) => columns[name][at] && link({ [name]: columns[name][at] }, columns[name][at]);
  const named = Object.keys(about.lists).filter((id) => inList(id).includes(at));
  const bound = about.delivery_basis === "upper_bound" ? "Up to " : "";
  return [
    element("p", { className: "summary", id: "verdict" }, badge(at), " ", REASONS[columns.reason[at]]),
    element("p", { className: "soft" }, (about.caveats[state] ?? []).join(" ")),
    facts("What to do", (item.actions ?? []).map(([action, why, other]) =>
      [capital(action), [why, ...(other === null ? [] : [action === "review" ? " Compare it with " : " Keep ", itemLink(other), "."])]])),
    facts("Flags", (item.flags ?? []).map(([flag, says, other]) =>
      [capital(flag.replace("_", " ")), [says, ...(other === null ? [] : [" See ", itemLink(other), ...titleOf(other)])]])),
    facts("In the holdout", effect(item.effect)),
    facts("Reach", [
      serves(item, "brief", words.briefs),
      serves(item, "search", words.searches),
      ["Used", item.recorded_slots > 0 && `In ${count(item.used_slots)} of ${things(item.recorded_slots, "serve")} with a use record`],
      ["Access counter", item.counter !== null && count(item.counter)],
      ["Logged, but not delivered", item.dropped > 0 && `${bound}${things(item.dropped, "request")} this week`],
      ["Delivered, but not logged", item.unlogged > 0 && `${things(item.unlogged, "request")} this week`],
      ["Index file", item.listing && capital(item.listing)],
      ["Retrieval index", item.retrieval && capital(item.retrieval)],
      ["Score", item.salience?.toFixed(4), about.policy_caveat],
      ["Links", item.links_in !== null && `${count(item.links_in)} in, ${count(item.links_out)} out`],
    ]),
    facts("History, in UTC", events(item)),
    facts("Stored", [
      ["Id", columns.id[at]], ["Path", columns.path[at]], ["Kind", filter("kind")], ["Owner", filter("owner")],
      ["Age", COLUMNS.age[1](at)], ["Importance", item.importance], ["Pain", item.pain],
      ["Latest replacement", item.latest_id && itemLink(item.latest_id)],
      ["Earlier id", item.earlier_item_id && itemLink(item.earlier_item_id)],
    ]),
    named.length > 0 && [element("h3", {}, "In the report's lists"),
      element("ul", {}, named.map((id) => element("li", {}, link({ list: id }, about.lists[id].title))))],
  ].flat();
}

function showItem(id) {
  let at = columns.id.indexOf(id);
  if (at < 0) at = columns.id.indexOf(id.normalize("NFC"));
  const word = /^[\w@%+=:,./-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  const missing = about.is_cut ? `This id is not among the ${count(EVERY.length)} that this page holds.`
    : "No snapshot, log or index of this audit has this id.";
  byId("item").replaceChildren(element("div", {},
    element("a", { href: address({ item: null }), id: "back" }, "← Back to the list"),
    element("h2", { tabIndex: -1 }, at < 0 ? id : nameOf(at)),
    at < 0 ? element("p", { id: "verdict" }, missing, " ", link({ q: id }, "Search for it")) : described(at),
    element("h3", {}, "More"),
    element("p", { className: "soft" }, "For its serves by week, who received it, and every other detail:"),
    element("p", {}, element("code", { className: "command" }, `${about.explain} ${id.startsWith("-") ? "-- " : ""}${word}`))));
}

// Wiring

let opened = null;

function show() {
  const wanted = current(), id = wanted.get("item"), left = opened;
  opened = id;
  byId("browse").hidden = Boolean(id);
  byId("item").hidden = !id;
  if (id) {
    showItem(id);
    byId("item").querySelector("h2").focus({ preventScroll: true });
    scrollTo(0, 0);
    return;
  }
  showTable(wanted);
  // Coming back from an item, the keyboard goes on from its row.
  if (left) {
    const row = [...byId("rows").querySelectorAll("a")].find((each) => each.hash === address({ item: left }));
    (row ?? byId("heading")).focus();
  }
}

for (const name of ["list", ...FILTERS, "sort"]) {
  byId(name).onchange = (event) => go({ [name]: event.target.value });
}
byId("rows").tHead.rows[0].append(...SHOWN.map((name) => element("th", { scope: "col", className: `by-${name}` },
  element("button", { type: "button", onclick: () => go({ sort: current().get("sort") === name ? `-${name}` : name }) },
    COLUMNS[name][0]))));
// A search is one step back, however many keys it took.
byId("q").oninput = (event) => go({ q: event.target.value }, current().get("q") && event.target.value ? "replaceState" : "pushState");
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => {
    go({ page: pageNumber + step });
    byId("rows").querySelector("a").focus();
  };
}
byId("download").onclick = download;
addEventListener("hashchange", show);
addEventListener("keydown", (event) => event.key === "Escape" && opened && byId("back").click());
show();

// What the first search, sort or opened item would otherwise wait for, one piece at a time.
const ahead = [searched, detailLines, () => tallies(""), ...SORTS.map((name) => () => ranks(name))];
(function prepare() {
  if (ahead.length) setTimeout(() => (ahead.shift()(), prepare()), 20);
  else document.body.dataset.ready = "";
})();
