"""Draws every face at two intensities: `python -m tests.face.sheet docs/faces.png`."""

import sys

from PIL import Image

from edge.dialog.faces import BLENDSHAPES, FACES
from tests.browser import chromium
from tests.face.stage import expression, open_stage

_DRAW = """async ([expressions, names, width]) => {
  const { Face } = await import("/face.js");
  Object.assign(document.body.style, { margin: 0, font: "14px sans-serif", background: "#f3efe8" });
  document.querySelectorAll("td > div").forEach((cell, index) => {
    Object.assign(cell.style, { width: `${width}px`, height: `${width * 1.13}px` });
    new Face(cell).show(expressions[index], names);
  });
  await new Promise((resolve) => setTimeout(resolve, 300));
}"""


def draw(path, expressions, columns, width):
    cells = [f"<td align=center><div></div>{label}</td>" for label in expressions]
    rows = ["".join(cells[start : start + columns]) for start in range(0, len(cells), columns)]
    with chromium() as browser:
        page = browser.new_page(reduced_motion="reduce")
        open_stage(page, f"<table cellpadding=4><tr>{'<tr>'.join(rows)}</table>")
        page.evaluate(_DRAW, [list(expressions.values()), BLENDSHAPES, width])
        page.locator("table").screenshot(path=path)


if __name__ == "__main__":
    every = {
        f"{face_id} {intensity}": expression(face_id, intensity)
        for face_id in FACES
        for intensity in (1.0, 0.6)
    }
    draw(sys.argv[1], every, columns=6, width=150)
    Image.open(sys.argv[1]).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(
        sys.argv[1], optimize=True
    )
