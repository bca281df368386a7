"use strict";
// The address holds all state. Each item's state and reason arrive computed: this only lays them
// out. Users' text goes into the page as text nodes, and never as markup.
const byId = (id) => document.getElementById(id);
const [about, lists, columns] = ["about", "lists", "columns"].map((id) => JSON.parse(byId(id).textContent));
const { words } = about;
const PAGE_ROWS = 50, MOST_OPTIONS = 500, FILTERS = ["state", "reason", "kind", "owner", "action"];
const STATES = Object.keys(about.states), REASONS = Object.values(about.reasons);
const EVERY = columns.id.map((_, at) => at);
for (const [id, rows] of Object.entries(lists)) {
  const at = 1 + about.lists[id].columns.findIndex((each) => ["reason", "explanation"].includes(each.name));
  if (at) for (const row of rows) if (row[at] === 0) row[at] = REASONS[columns.reason[row[0]]];
}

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
// A row is an item's place in the columns, and then the cells that its list has for it.
const everyRow = cached(() => EVERY.map((at) => [at]));
const inList = (id) => (!id ? everyRow() : Object.hasOwn(lists, id) ? lists[id] : []);
const valuesAt = (name, at) => (name === "action" ? columns.action[at]?.split(" ") ?? [] : [valuesOf(name)[at]]);

// How many of the rows' items have each value, the commonest first.
function tally(name, rows) {
  const counts = new Map();
  for (const at of itemsOf(rows)) {
    for (const value of valuesAt(name, at)) if (value !== null) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_OPTIONS);
}

// Not a Set, which is slower on a large page.
function itemsOf(rows) {
  const held = new Uint8Array(EVERY.length);
  for (const row of rows) held[row[0]] = 1;
  return EVERY.filter((at) => held[at]);
}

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
  action: ["Action", (at) => [
    columns.action[at]?.replaceAll(" ", ", "),
    columns.keep[at] !== null && element("small", {}, columns.action[at] === "review" ? "with " : "keep ", itemLink(columns.keep[at])),
  ]],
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
  found.forEach(([at], place) => {
    const key = rank[at] < 0 ? size + 1 : name === sort ? rank[at] : size - rank[at];
    keys[place] = key * size + place;
  });
  keys.sort();
  return found.map((_, place) => found[keys[place] % size]);
}

// A word is found where one begins, so that ana does not find hana.
function finder(word) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(/^[a-z]/.test(word) ? `(?<![a-z])${escaped}` : escaped);
}

function searchedIn(wanted) {
  const finders = [...new Set(fold(wanted.get("q") ?? "").split(/\s+/).filter(Boolean))].map(finder);
  const rows = inList(wanted.get("list")), texts = finders.length ? searched() : [];
  return finders.length ? rows.filter(([at]) => finders.every((each) => each.test(texts[at]))) : rows;
}

function filtered(rows, wanted, except) {
  const chosen = FILTERS.filter((name) => name !== except && wanted.get(name)).map((name) => [name, wanted.get(name)]);
  return chosen.length ? rows.filter(([at]) => chosen.every(([name, value]) => valuesAt(name, at).includes(value))) : rows;
}

function matching(wanted, found = filtered(searchedIn(wanted), wanted)) {
  const query = (wanted.get("q") ?? "").trim();
  if (wanted.get("sort")) return sorted(found, wanted.get("sort"));
  const exact = query ? found.findIndex(([at]) => columns.id[at] === query) : -1;
  return exact > 0 ? [found[exact]].concat(found.slice(0, exact), found.slice(exact + 1)) : found;
}

// The table

const ownColumns = (id) => listNamed(id)?.columns ?? [];
const decimals = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const shares = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 3 });

function ownCell(value, { name, unit }) {
  if (value === null) return null;
  if (unit === "item") return itemLink(String(value));
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return (unit === "share" ? shares : decimals).format(value);
  if (name.endsWith("_at")) return String(value).replace(/^([\d-]+)[ T](\d\d:\d\d:\d\d)[.\dZ]*$/, "$1 $2 UTC");
  return clip(name === "surface" && Object.hasOwn(words, value) ? words[value] : String(value), 300);
}

const ownCells = (row, own) => own.map((column, at) =>
  element("td", { className: "own" }, row[at + 1] !== null && element("i", {}, column.label), ownCell(row[at + 1], column)));

function choices(name, wanted, rows, kept) {
  if (name === "list") return Object.entries(about.lists).map(([id, each]) => [id, `${each.title} (${count(each.named)})`]);
  if (name === "sort") {
    return SORTS.flatMap((each) => [[each, `${capital(each)} ↑`], [`-${each}`, `${capital(each)} ↓`]]);
  }
  const label = (value) => ({ state: about.states, reason: about.reasons })[name]?.[value] ?? clip(value);
  const others = wanted.get(name) ? filtered(rows, wanted, name) : kept;
  const counts = others === everyRow() ? wholeTally(name) : tally(name, others);
  return counts.map(([value, number]) => [value, `${label(value)} (${count(number)})`]);
}

const wholeTally = cached((name) => tally(name, everyRow()));

function showControls(wanted, rows, kept) {
  if (byId("q").value !== (wanted.get("q") ?? "")) byId("q").value = wanted.get("q") ?? "";
  for (const name of ["list", ...FILTERS, "sort"]) {
    const select = byId(name), value = wanted.get(name) ?? "";
    const options = [["", name === "sort" ? "Default" : "All"], ...choices(name, wanted, rows, kept)];
    if (!options.some(([each]) => each === value)) options.push([value, clip(value)]);
    select.replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
    select.value = value;
    select.parentElement.hidden = (FILTERS.includes(name) ? wholeTally(name).length : options.length - 1) < 1;
  }
  byId("clear").hidden = !["q", "list", ...FILTERS].some((name) => wanted.get(name));
}

const HEADERS = Object.fromEntries(SHOWN.map((name) => [name, element("th", { scope: "col", className: `by-${name}` },
  element("button", { type: "button", onclick: () => go({ sort: current().get("sort") === name ? `-${name}` : name }) },
    COLUMNS[name][0]))]));

function showHead(general, own, sort) {
  const head = byId("rows").tHead.rows[0], headers = general.map((name) => HEADERS[name]);
  for (const name of general) {
    HEADERS[name].setAttribute("aria-sort", sort === name ? "ascending" : sort === `-${name}` ? "descending" : "none");
  }
  // A header that stays in its place keeps the keyboard's focus.
  [...head.cells].filter((each) => !headers.includes(each)).forEach((each) => each.remove());
  head.append(...headers.filter((each) => !each.isConnected), ...own.map((each) => element("th", { scope: "col" }, each.label)));
}

function aboutList(id) {
  const list = listNamed(id);
  if (!list) return id ? [`This week's report has no ${words.items} in a list called ${clip(id)}.`] : [];
  const held = inList(id).length;
  return [
    held < list.rows && `This page holds ${count(held)} of the list's ${count(list.rows)} rows. `,
    list.caveat && `${list.caveat} `,
    list.file && element("a", { href: list.file }, "The whole list as CSV"),
  ];
}

let pageNumber = 1;

function showTable(wanted) {
  const searchedRows = searchedIn(wanted), kept = filtered(searchedRows, wanted), found = matching(wanted, kept);
  const pages = Math.max(1, Math.ceil(found.length / PAGE_ROWS)), items = itemsOf(found).length;
  pageNumber = Math.min(pages, Math.max(1, parseInt(wanted.get("page"), 10) || 1));
  const first = (pageNumber - 1) * PAGE_ROWS, rows = found.slice(first, first + PAGE_ROWS);
  const own = ownColumns(wanted.get("list")), general = own.length ? ["title"] : SHOWN;
  showControls(wanted, searchedRows, kept);
  showHead(general, own, wanted.get("sort"));
  byId("heading").textContent = plain(listNamed(wanted.get("list"))?.title ?? capital(words.items));
  byId("about-list").replaceChildren(element("span", {}, aboutList(wanted.get("list"))));
  byId("count").textContent = things(items, words.item, words.items) + (items < found.length ? `, in ${count(found.length)} rows` : "");
  byId("rows").tBodies[0].replaceChildren(...rows.map((row) => element("tr", {},
    general.map((name) => element("td", { className: `by-${name}` }, COLUMNS[name][1](row[0]))), ownCells(row, own))));
  byId("rows").hidden = byId("download").disabled = !found.length;
  byId("pager").hidden = pages < 2;
  byId("range").textContent = `${count(first + 1)} to ${count(first + rows.length)}`;
  byId("previous").disabled = pageNumber === 1;
  byId("next").disabled = pageNumber === pages;
}

function download() {
  const formula = new RegExp(about.csv.formula), controls = new RegExp(about.csv.controls, "g");
  const cell = (value) => (Array.isArray(value) ? cell(value.join(", ")) : typeof value !== "string" ? value
    : `"${value.replace(controls, "\ufffd").replace(formula, "'$1").replaceAll('"', '""')}"`);
  const wanted = current(), own = ownColumns(wanted.get("list"));
  const fields = { item_id: columns.id, title: columns.title, ...(own.length ? {} : {
    path: columns.path, kind: columns.kind, owner: columns.owner, age_days: columns.age, state: valuesOf("state"),
    reason: columns.reason.map((code) => REASONS[code]), action: columns.action, keep_id: columns.keep,
  }) };
  if (!columns.title.some((title) => title !== null)) delete fields.title;
  const arrays = Object.values(fields), names = [...Object.keys(fields), ...own.map(({ name }) => cell(name))];
  const lines = matching(wanted).map(([at, ...cells]) => [...arrays.map((values) => values[at]), ...cells].map(cell).join(","));
  const href = URL.createObjectURL(new Blob([`${names}\n${lines.join("\n")}\n`], { type: "text/csv" }));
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
      + `${basis === "lower_bound" ? "at least " : ""}${things(total, "time")} in all`;
  return [capital(plural), says, reason];
}

function effect(found) {
  return found ? [["Verdict", capital(found.verdict), found.reason], ["Tasks that got it had", found.in_words]] : [];
}

function copies(found, id) {
  const named = found?.item_id.filter((each) => each !== id) ?? [], more = found?.others - named.length;
  const links = named.flatMap((each, at) => [at ? ", " : "", itemLink(each)]);
  return found ? [[things(found.others, "other"), [...links, more > 0 && `, and ${count(more)} more`]]] : [];
}

function recipients(found) {
  const more = found?.total - found?.latest.length;
  return !found ? [] : [
    ...found.latest.map((each) => [[each.user_id, each.agent].filter((x) => x !== null).join(", by "),
      `${things(each.serves, "time")}, last at ${time(each.last_at)} UTC`]),
    ["Others", more > 0 && count(more)],
  ];
}

function finding(id, rows) {
  const own = ownColumns(id), shown = rows.slice(0, PAGE_ROWS);
  return [
    element("h3", { className: "problem" }, "In the finding: ", link({ list: id }, about.lists[id].title)),
    own.length > 0 && element("div", { className: "scroll" }, element("table", {},
      element("thead", {}, element("tr", {}, own.map((each) => element("th", { scope: "col" }, each.label)))),
      element("tbody", {}, shown.map((row) => element("tr", {}, ownCells(row, own)))))),
    shown.length < rows.length && element("p", { className: "soft" }, `The first ${shown.length} of its ${count(rows.length)} rows.`),
  ];
}

function events(item) {
  const span = (surface) => (item[`${surface}_first_at`] === item[`${surface}_last_at`]
    ? [[item[`${surface}_last_at`], `Served (${words[surface]})`]]
    : [[item[`${surface}_first_at`], `First served (${words[surface]})`],
      [item[`${surface}_last_at`], `Last served (${words[surface]})`]]);
  return [
    [item.created_at, "Created"],
    [item.first_seen_at, "First seen in the store"],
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
  const listed = Object.keys(about.lists).map((id) => [id, inList(id).filter((row) => row[0] === at)]).filter(([, rows]) => rows.length);
  const named = listed.map(([id]) => id).filter((id) => !about.lists[id].is_of_finding);
  const bound = about.delivery_basis === "upper_bound" ? "Up to " : "";
  return [
    element("p", { className: "summary", id: "verdict" }, badge(at), " ", REASONS[columns.reason[at]]),
    element("p", { className: "soft" }, (about.caveats[state] ?? []).join(" ")),
    listed.filter(([id]) => about.lists[id].is_of_finding).flatMap(([id, rows]) => finding(id, rows)),
    facts("What to do", (item.actions ?? []).map(([action, why, other]) =>
      [capital(action), [why, ...(other === null ? [] : [action === "review" ? " Compare it with " : " Keep ", itemLink(other), "."])]])),
    facts("Flags", (item.flags ?? []).map(([flag, says, other]) =>
      [capital(flag.replace("_", " ")), [says, ...(other === null ? [] : [" See ", itemLink(other), ...titleOf(other)])]])),
    facts("The same text", copies(item.copies, columns.id[at])),
    facts("Who received it since the week began", recipients(item.recipients)),
    facts("In the holdout", effect(item.effect)),
    facts("Reach", [
      ...Object.keys(about.surfaces).map((name) => serves(item, name, name === "brief" ? words.briefs : words.searches)),
      ["Used", item.recorded_slots > 0 && `In ${count(item.used_slots)} of the ${things(item.recorded_slots, "time")} that have a use record`],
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
    : "No store, log or index that this audit read has this id.";
  byId("item").replaceChildren(element("div", {},
    element("a", { href: address({ item: null }), id: "back" }, "← Back to the list"),
    element("h2", { tabIndex: -1 }, at < 0 ? id : nameOf(at)),
    at < 0 ? element("p", { id: "verdict" }, missing, " ", link({ q: id }, "Search for it")) : described(at),
    element("h3", {}, "More"),
    element("p", { className: "soft" }, "For earlier weeks, and how near it comes to being served:"),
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
const ahead = [searched, detailLines, ...SORTS.map((name) => () => ranks(name))];
(function prepare() {
  if (ahead.length) setTimeout(() => (ahead.shift()(), prepare()), 20);
  else document.body.dataset.ready = "";
})();
