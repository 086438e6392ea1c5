import pytest
from support.commands import ROOT, run_command

LIT_DIRECTORY = ROOT / "lit_tests"


@pytest.mark.parametrize(
    "path",
    sorted(LIT_DIRECTORY.rglob("*.mlir")),
    ids=lambda path: str(path.relative_to(LIT_DIRECTORY)),
)
def test_lit_file_passes(path):
    process = run_command("lit", "-v", "-j1", path)
    assert process.returncode == 0, process.stdout + process.stderr
    if "UNSUPPORTED:" in process.stdout:
        pytest.skip("needs a tool that its REQUIRES line names")
