"""How soon the what-if page shows the scores of a new text, beside the model's own calls.

Run it with OMP_NUM_THREADS=1. It needs Playwright, and Chromium on the PATH.
"""

import shutil
import statistics
import subprocess
import time

from common import SST2_CLASSIFIER, column, parser_for, print_table
from playwright.sync_api import sync_playwright

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.text.document import Document
from textattack_relitc.runs.attributing import explainer_for

TYPE = """async (text) => {
  const box = document.querySelector("textarea"), started = performance.now();
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  while (document.querySelector(".scores[aria-busy=false] .words")?.textContent !== text)
    await new Promise((wake) => setTimeout(wake, 5));
  return performance.now() - started;
}"""


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    texts = column(arguments.data / "yelp_sentence" / "test.csv", rows=31)
    classifier = as_classifier(SST2_CLASSIFIER)
    explainer = explainer_for(None, classifier)

    def own(text: str) -> float:
        started = time.perf_counter()
        label = int(classifier.probabilities([text]).argmax())
        explainer.attribute(classifier, [Document.of(text)], [label])
        return 1000 * (time.perf_counter() - started)

    serve = ["textattack-relitc", "serve", "--model", SST2_CLASSIFIER, "--no-browser"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page()
                page.goto(server.stdout.readline() if server.stdout else "")
                page.wait_for_selector("textarea")
                _, *times = [(own(text), page.evaluate(TYPE, text)) for text in texts]
        finally:
            server.terminate()
    within = statistics.mean(shown <= 2 * calls + 50 for calls, shown in times)
    medians = map(statistics.median, zip(*times, strict=True))
    print_table(["Model, ms", "Page, ms", "Within twice that and 50 ms"], [[*medians, within]])


if __name__ == "__main__":
    main()
