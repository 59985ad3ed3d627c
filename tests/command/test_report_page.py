"""The HTML report, in a browser."""

import html
import re
import unittest

from made_up import HOSTILE, ReportTest, results


class Page(ReportTest):
    def test_the_page_draws_itself_in_chromium_and_hostile_text_stays_text(self):
        self.load(results(HOSTILE, kernel=HOSTILE))
        page = self.kwhet("report", "--format", "html").stdout
        self.assertNotRegex(page, r"(src|href)=.?http|<link|<img")
        sort_twice = "<script>for (const _ of 'ab') document.querySelector('#winner-1 thead th').click()</script>"
        self.write("report.html", page + sort_twice)
        options = ("--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run")
        address = (self.folder / "report.html").as_uri()
        dom = self.kwhet(*options, "--user-data-dir=profile", "--dump-dom", address, program="chromium").stdout
        self.assertIn("<title>kwhet report</title>", dom)
        main = re.search("<main>(.*?)</main>", dom, re.DOTALL)[1]
        self.assertEqual((main.count("<img"), main.count("<svg"), main.count('class="heat"')), (0, 3, 1))
        self.assertNotRegex(main, "NaN|undefined|null|Infinity")
        text = html.unescape(re.sub("<[^>]*>", "|", main))
        self.assertEqual(text.count(HOSTILE), 5)
        for part in ("Memory bounds it", "Roofline", "Spread of all variants", "tile across, group down", "6.00\u00d7"):
            self.assertIn(part, text)
        self.assertRegex(text, r"parameters\|+4.00 ms.*\|1.00 ms")


unittest.main()
