"""Exports, imports, pruning and shards."""

import itertools
import json
import shutil
import unittest

from harness import BUILD, FIXTURES, CommandTest, edited, many_variants

FORMATS = FIXTURES / "formats"
VIEWS = "SELECT * FROM winners ORDER BY kernel, shape", "SELECT * FROM trials ORDER BY kernel, shape, variant"


def sample():
    return json.loads((FORMATS / "export-1.json").read_text())


class Fleet(CommandTest):
    def export(self, db=None, *options):
        return self.kwhet("db", "export", "--db", db or self.db, *options).stdout

    def save(self, name, export):
        return self.write(name, json.dumps(export, indent=1, sort_keys=True))

    def test_every_format_opens_whole(self):
        for file in sorted(FORMATS.iterdir()):
            with self.subTest(file.name):
                copy = shutil.copy(file, self.folder)
                self.kwhet("db", "import", "--templates", copy, "--db", f"{file.name}.new")
                exported = json.loads(self.export(f"{file.name}.new"))
                self.assertEqual([len(exported[part]) for part in ("templates", "winners", "trials")], [1, 2, 6])
                self.assertEqual(self.json("list", "axpy", "--db", f"{file.name}.new")["name"], "axpy")
                if file.suffix == ".json":
                    self.assertEqual(exported, json.loads(file.read_text()))
                    continue
                before = [self.sql(view, copy) for view in VIEWS]
                self.assertEqual(self.export(copy), self.export(f"{file.name}.new"))
                self.kwhet("db", "import", copy, "--db", copy)
                for view, rows in zip(VIEWS, before):
                    self.assertEqual([row[: len(rows[0])] for row in self.sql(view, copy)], rows)
                self.assertEqual(self.sql("PRAGMA integrity_check", copy), [("ok",)])

    def test_neither_order_nor_repetition_matters(self):
        older, newer, tied = sample(), sample(), sample()
        for row in older["winners"] + older["trials"]:
            row |= {"tuned_at": "2001-01-01T00:00:00Z", "ms": 1e-6}
        older["trials"][0] |= {"status": "wrong", "ms": None}
        older["templates"][0] |= {"stored_at": "2001"}
        older["templates"][0]["files"][0]["lines"].append("-- older")
        tied["winners"][0]["ms"] /= 2
        tied["trials"][1]["detail"] = "a note"
        files = [self.save(f"{i}.json", export) for i, export in enumerate([older, newer, tied])]
        self.kwhet("db", "import", "--templates", *files)
        merged = self.export()
        for number, order in enumerate(itertools.permutations(files)):
            for file in order:
                self.kwhet("db", "import", "--templates", file, "--db", f"{number}.db")
            self.assertEqual(self.export(f"{number}.db"), merged)
        again = self.json("db", "import", "--templates", *files, "0.db")
        self.assertEqual([again[part]["taken"] for part in ("winners", "trials", "templates")], [0, 0, 0])
        merged = json.loads(merged)
        self.assertEqual((merged["winners"], merged["templates"]), (tied["winners"], newer["templates"]))
        self.assertEqual(merged["trials"][0]["status"], "wrong")

    def test_binaries_are_never_taken_and_templates_only_when_asked(self):
        self.assertTrue(self.sql("SELECT 1 FROM program_binary", shutil.copy(FORMATS / "database-2.db", self.folder)))
        self.assertIn("only with --templates", self.kwhet("db", "import", "database-2.db").stdout)
        for table in ("program_binary", "winner_source", "template_file"):
            self.assertEqual(self.sql(f"SELECT * FROM {table}"), [])
        self.assertEqual(len(self.sql("SELECT * FROM winners")), 2)
        self.kwhet("db", "export", "--out", "bare.json")
        self.assertEqual(self.json("db", "import", "bare.json", "--db", "next.db")["unchecked"], 4)
        self.assertEqual(self.export("next.db"), self.export())
        self.assertEqual(len(json.loads(self.export(None, "--kernel", FIXTURES / "axpy.lua"))["winners"]), 1)
        self.refused(2, "did you mean 'argmin'", "db", "export", "--kernel", "argmn")

    def test_a_damaged_template_is_left_out_of_an_export_and_mended_by_an_import(self):
        self.kwhet("db", "import", "--templates", FORMATS / "export-1.json")
        self.db.write_bytes(self.db.read_bytes().replace(b"kernel void", b"kernel vxid"))
        self.assertEqual(json.loads(self.export()), sample() | {"templates": []})
        self.kwhet("db", "import", "--templates", FORMATS / "export-1.json")
        self.assertEqual(json.loads(self.export()), sample())

    def test_one_bad_file_keeps_all_out(self):
        good = (FORMATS / "export-1.json").read_text()
        for content, part in [
            (good[:-200], "the file is cut short"),
            (good + good, "more follows the export"),
            (edited(good, ('"version": 1', '"version": 2')), "from a newer kwhet"),
            (edited(good, ('"builtin": true', '"builtin": 1')), '"builtin" must be true or false'),
            (edited(good, ('"kernel": "argmin"', '"kernel": "unheard"')), "no such built-in"),
            ('{"winners": []}', "neither a kwhet database nor"),
            ((FORMATS / "database-2.db").read_bytes()[:9000], "damaged"),
        ]:
            with self.subTest(part):
                self.refused(1, part, "db", "import", FORMATS / "export-1.json", self.write("bad", content))
                self.assertFalse(self.db.exists())

    def test_a_winner_that_no_longer_fits_is_kept_but_displaces_none(self):
        old = sample()
        old["winners"][0] |= {"edition": "another", "tuned_at": "2999-01-01T00:00:00Z"}
        old["winners"][0]["config"]["group"] = 7
        self.assertEqual(self.json("db", "import", self.save("old.json", old))["unfit"], 1)
        self.assertEqual(json.loads(self.export())["winners"], old["winners"])
        self.kwhet("db", "import", FORMATS / "export-1.json", "old.json")
        self.assertEqual(json.loads(self.export())["winners"], sample()["winners"])

    def test_prune_drops_what_is_stale_or_old_and_not_needed(self):
        export, here = sample(), next(device for device in self.json("devices")["devices"] if device["chosen"])
        for row in export["winners"] + export["trials"]:
            row |= {"tuned_at": "2001-01-01T00:00:00Z", "device_id": 16 * "0"}
            row |= {"device_id": here["device_id"], "driver": "0.1"} if row["kernel"] == "argmin" else {}
        winner = export["winners"][1]
        losers = [trial for trial in export["trials"][3:] if trial["config"] != winner["config"]]
        losers[0] |= {"status": "wrong", "ms": None}
        self.kwhet("db", "import", "--templates", self.save("e.json", export))
        before = self.db.read_bytes()
        self.assertEqual(self.json("db", "prune", "--dry-run", "--older-than", "99999d")["old_trials"], 0)
        self.assertIn(
            "Would drop 1 old trials, 3 stale trials and 1 stale winners", self.kwhet("db", "prune", "--dry-run").stdout
        )
        self.assertEqual(self.db.read_bytes(), before)
        self.assertEqual(self.json("db", "prune")["stale_winners"][0]["reason"], "another driver")
        left = json.loads(self.export())
        self.assertEqual(
            (left["winners"], left["trials"]), ([winner], [t for t in export["trials"][3:] if t != losers[1]])
        )

    def test_shards_under_gnu_parallel_split_the_work_and_a_merge_settles_it(self):
        self.write("s.lua", many_variants(12))
        self.env |= {"PARALLEL_HOME": str(self.folder), "PATH": f"{BUILD}:{self.env['PATH']}"}
        line = "kwhet tune s.lua --device cpu --jobs 1 --shard {}/2 --db shard-{}.db"
        self.kwhet(line, ":::", 1, 2, program="parallel")
        shards = [set(self.sql("SELECT json_extract(config, '$.idle') FROM trials", f"shard-{i}.db")) for i in (1, 2)]
        self.assertEqual(
            (len(shards[0] | shards[1]), shards[0] & shards[1]), (12, {(0,)}), "only the default is in both"
        )
        self.assertTrue(all(len(shard) < 12 for shard in shards))
        self.kwhet("db", "import", "shard-1.db", "shard-2.db")
        settled = self.tune("s.lua", "--trials", 1)
        self.assertEqual((settled["trials"], settled["measured"]), (12, 0))
        plan = self.json("report", "simple", "--shape", "n=4096", "--device", "cpu")["plan"]
        self.assertEqual((plan["origin"], plan["built_from"], plan["config"]), ("tuned", "binary", settled["config"]))

        self.kwhet("db", "export", "--out", "now.json")
        forged = edited((self.folder / "now.json").read_text(), ('"idle":11', '"idle":"1; evil()"'))
        self.refused(1, "cannot have the configuration", "db", "import", self.write("forged.json", forged))
        self.assertEqual(self.export(), (self.folder / "now.json").read_text())

        self.tune(
            self.write("s.lua", edited(many_variants(12), ("x[i] + 1;", "1 + x[i];"))), "--trials", 1, "--shape", "n=64"
        )
        pruned = self.json("db", "prune")
        self.assertEqual(
            ([each["shape"] for each in pruned["stale_winners"]], pruned["stale_trials"]), (["n=4096"], 12)
        )
        self.refused(2, "with I from 1 to N", "tune", "s.lua", "--shard", "0/2")


unittest.main()
