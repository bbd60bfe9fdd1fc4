// Finds an item and opens its scorecard. The address "#item=ID" opens one too.

const MOST_MATCHES = 8;
const MISSING_FILES =
  "This needs the folder of scorecards that belongs beside this page. " +
  "Reload the page, or ask for the whole folder of the report.";

// The shard files put their contents here.
const reportData = (window.reportData = {});

function loadData(name) {
  if (name in reportData) return Promise.resolve(reportData[name]);
  return new Promise((resolve, reject) => {
    const script = element("script");
    script.src = `${embedded("shards").folder}/${name}.js`;
    script.onload = () => resolve(reportData[name]);
    script.onerror = () => reject(new Error(MISSING_FILES));
    document.head.append(script);
  });
}

function records({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
}

/** Lower case, without accents or apostrophes: "Café Joe's" is found as "cafe joes". */
const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();

class ItemSearch {
  constructor() {
    this.shards = embedded("shards");
    this.input = byId("search");
    this.list = byId("matches");
    this.status = byId("search-status");
    this.matches = [];
    this.active = 0;
    reportData[0] = embedded("first-shard");
    this.input.addEventListener("focus", () => this.suggest());
    this.input.addEventListener("input", () => this.suggest());
    this.input.addEventListener("keydown", (event) => this.onKey(event));
    this.input.addEventListener("blur", () => this.showMatches([]));
    // Otherwise the input would lose the focus, and the list close, before the click lands.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    window.addEventListener("hashchange", () => this.followAddress());
    this.open(0).then(() => this.followAddress());
  }

  /** Every item, the most reviewed first; only those in the page if the folder is missing. */
  index() {
    const inPage = reportData[0].items;
    this.entries ??= (this.shards.folder ? loadData("index") : Promise.resolve(inPage))
      .catch(() => {
        this.partial = true;
        return inPage;
      })
      .then(({ columns, rows }) => {
        const [id, name, place] = ["item_id", "name", "place"].map((key) => columns.indexOf(key));
        const texts = rows.map((row) => folded(`${row[name]} ${row[place]} ${row[id]}`));
        return { columns, rows, texts, ids: rows.map((row) => row[id]) };
      });
    return this.entries;
  }

  async suggest() {
    const { columns, rows, texts } = await this.index();
    if (document.activeElement !== this.input) return;
    const query = folded(this.input.value).trim();
    const words = query.split(/\s+/);
    const [starting, containing] = [[], []];
    texts.forEach((text, number) => {
      if (text.startsWith(query)) starting.push(number);
      else if (words.every((word) => text.includes(word))) containing.push(number);
    });
    const found = starting.concat(containing);
    this.showMatches(records({ columns, rows: found.slice(0, MOST_MATCHES).map((n) => rows[n]) }));
    const limit = this.partial ? ` Only ${counted(rows.length, "item")} searched. ${MISSING_FILES}` : "";
    this.status.textContent = `${counted(found.length, "item")} found.${limit}`;
  }

  showMatches(matches) {
    this.matches = matches;
    this.list.replaceChildren(
      ...matches.map((item, position) => {
        const facts = [item.place, counted(item.reviews, "rating")].filter(Boolean).join(" · ");
        const option = element("li", item.name, element("span.quiet", facts));
        Object.assign(option, { id: `match-${position}`, role: "option" });
        option.addEventListener("click", () => this.choose(item));
        return option;
      }),
    );
    this.list.hidden = !matches.length;
    this.input.ariaExpanded = String(matches.length > 0);
    this.highlight(0);
  }

  highlight(position) {
    this.active = position;
    [...this.list.children].forEach((option, n) => (option.ariaSelected = String(n === position)));
    this.input.setAttribute("aria-activedescendant", this.list.children[position]?.id ?? "");
  }

  onKey(event) {
    const count = this.matches.length;
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (!count) return;
    if (step !== undefined) this.highlight((this.active + step) % count);
    else if (event.key === "Enter") this.choose(this.matches[this.active]);
    else if (event.key === "Escape") this.showMatches([]);
    else return;
    event.preventDefault();
  }

  async choose(item) {
    history.replaceState(null, "", `#item=${encodeURIComponent(item.item_id)}`);
    await this.followAddress();
  }

  async followAddress() {
    const id = new URLSearchParams(location.hash.slice(1)).get("item");
    if (id === null) return;
    const number = (await this.index()).ids.indexOf(id);
    this.status.textContent = "";
    if (number >= 0) await this.open(number);
    else this.explain(this.partial ? MISSING_FILES : `No rated item has the id ${id}.`);
    byId("items").scrollIntoView();
    byId("scorecard").focus({ preventScroll: true });
  }

  async open(number) {
    const shard = await loadData(Math.floor(number / this.shards.size)).catch(() => null);
    if (!shard) return this.explain(MISSING_FILES);
    const tables = Object.entries(shard).map(([name, { columns, rows }]) => {
      const numbered = columns.indexOf("number");
      return [name, records({ columns, rows: rows.filter((row) => row[numbered] === number) })];
    });
    renderScorecard(Object.fromEntries(tables));
  }

  explain(problem) {
    byId("scorecard").replaceChildren(element("p.lacking", problem));
  }
}

if (byId("search")) new ItemSearch();
