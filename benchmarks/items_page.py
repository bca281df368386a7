"""Time the items page in Chromium, from each action to the next painted frame.

python -m benchmarks.items_page [--items N] [--folder DIR]
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks import many_users
from benchmarks.measure import module

BUDGET_MS = 100
_LOADS = 5
# Each is new to the page when it runs, so that nothing is timed from a warm cache.
_ACTIONS = {
    "Search, first letter": "type('n')",
    "Search, two words": "type('note a1')",
    "Search, an id": "type('m4242')",
    "Clear the search": "type('')",
    "Sort by title": "choose('sort', 'title')",
    "Sort by age, descending": "choose('sort', '-age')",
    "Next page": "document.getElementById('next').click()",
    "Filter by state": "choose('state', 'served_this_week')",
    "Filter by action": "choose('action', 'merge')",
    "Filter by owner": "follow('#owner=u7')",
    "Open a list": "follow('#list=actions')",
    "Open an item": "follow('#item=m4242')",
    "Back to all": "follow('#')",
}
_TIMED = """async () => {
  const set = (id, value, event) => {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event(event));
  };
  const type = (text) => set('q', text, 'input'), choose = (id, value) => set(id, value, 'change');
  const follow = (hash) => new Promise((done) => {
    addEventListener('hashchange', done, { once: true });
    location.hash = hash;
  });
  const start = performance.now();
  await ACTION;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def publish(folder: Path, items: int) -> Path:
    """Audit a generated store, unless the folder has its page already."""
    page = folder / f"home/reports/{many_users.WEEK}/items.html"
    if not page.exists():
        folder.mkdir(parents=True, exist_ok=True)
        many_users.generate(folder, items, owners=items // 50, slots=2 * items)
        config = folder / "memcensus.yml"
        config.write_text(f"home: home\nreport: {{titles: true, max_items: {items}}}\n")
        sources = [f"{name}:{next(folder.glob(f'{name}.*'))}" for name in ("items", "serves")]
        week = ["--week", many_users.WEEK, "--as-of", many_users.WEEK + timedelta(weeks=1)]
        module("memcensus", "run", *sources, "--config", config, *week, exit_codes=(0, 1))
    return page


def measure(page: Page, path: Path) -> dict[str, tuple[float, float]]:
    """Milliseconds by the clock, and of the page's own thread, which other work does not add to."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * float(next(x["value"] for x in metrics if x["name"] == "TaskDuration"))

    started = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    times = {"Load, with its indexes": (1000 * (time.perf_counter() - started), busy())}
    for name, action in _ACTIONS.items():
        before = busy()
        times[name] = page.evaluate(_TIMED.replace("ACTION", action)), busy() - before
    page.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="Keep the store and its report here.")
    options = parser.parse_args()
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("chromium is not on PATH")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path = publish((options.folder or Path(scratch)).resolve(), options.items)
        print(f"{options.items:,} items, {path.stat().st_size / 1e6:.1f} MB\n")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        runs = [measure(browser.new_page(), path) for _ in range(_LOADS)]
    print("| Action | Median, ms | Of that, script and layout |\n|---|--:|--:|")
    medians = {}
    for name in runs[0]:
        medians[name], busy = (statistics.median(run[name][x] for run in runs) for x in (0, 1))
        print(f"| {name} | {medians[name]:,.0f} | {busy:,.0f} |")
    if slow := [name for name in _ACTIONS if medians[name] > BUDGET_MS]:
        sys.exit(f"over {BUDGET_MS} ms: {'; '.join(slow)}")


if __name__ == "__main__":
    main()
