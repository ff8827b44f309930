"""tools/check_layers.py, on a small tree with one fault at a time."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools" / "check_layers.py"
SOUND_TREE = {
    "src/core/text.hpp": "",
    "src/verify/base/element.hpp": '#include "core/text.hpp"',
    "src/verify/operators/model.hpp": "bool is_eye(Operator op = Operator::eye);",
    "src/verify/run/trial.hpp": '#include "verify/base/element.hpp"  // not Operator::mul',
    "src/verify/command.hpp": '#include "verify/run/trial.hpp"',
    "tools/cli/arguments.hpp": '#include "verify/command.hpp"',
    "tools/cli/gen.cpp": '#include <vector>\n#include "arguments.hpp"',
}


def check(files):
    with tempfile.TemporaryDirectory() as root:
        for name, text in (SOUND_TREE | files).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        line = [sys.executable, SCRIPT, root]
        return subprocess.run(line, capture_output=True, text=True, check=False)


class Layers(unittest.TestCase):
    def test_a_sound_tree_passes(self):
        result = check({})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_fault_is_named(self):
        for name, text, phrase in (
            ("src/verify/base/x.cpp", '#include "verify/run/trial.hpp"', "comes after"),
            ("src/verify/base/x.cpp", '#include "../run/trial.hpp"', "comes after"),
            ("src/verify/files/x.cpp", "#include <verify/command.hpp>", "comes after"),
            ("src/verify/cases/x.cpp", "if (op == Operator::mul) {}", "Operator::mul"),
            ("src/verify/check.cpp", "return is_eye(op);", "is_eye"),
            ("src/verify/misc/x.cpp", "", "no place"),
            ("src/core/x.cpp", '#include "verify/base/element.hpp"', "only src/verify"),
            ("tools/cli/x.cpp", '#include "core/text.hpp"', "only verify/command.hpp"),
        ):
            with self.subTest(text):
                result = check({name: text})
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, rf"\A{name}:.*{phrase}.*\n\Z")


if __name__ == "__main__":
    unittest.main()
