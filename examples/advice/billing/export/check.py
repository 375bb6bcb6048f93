import shutil
from pathlib import Path

shutil.copy("export/header.txt", "out.csv")
assert Path("out.csv").read_text().startswith("id,")
