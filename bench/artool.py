"""Run R on a simulated study of the paper's design, and keep what it prints for the tests.

python -m bench.artool    # needs Rscript, with ARTool installed
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.report.paper_design import PRINTED_BY_R, SCRIPT, script_digest, write_tables

# The report's paired tests, made from the answers by R alone.
WILCOXON = """
d <- read.csv("artool.csv")
found <- do.call(rbind, lapply(split(d, paste(d$kind, d$source, d$measure)), function(one) {
  means <- na.omit(tapply(one$value, one[c("participant", "condition")], mean))
  differences <- round(means[, "empathetic"] - means[, "neutral"], 9)
  changed <- differences[differences != 0]
  test <- suppressWarnings(wilcox.test(changed))
  if (length(changed) <= 13) { # With ties R only approximates, where the report counts every case.
    ranks <- rank(abs(changed))
    sums <- as.matrix(expand.grid(rep(list(c(-1, 1)), length(ranks)))) %*% ranks
    test$p.value <- mean(abs(sums) >= abs(sum(sign(changed) * ranks)))
    test$method <- "every way that the signs could fall"
  }
  data.frame(one[1, c("kind", "source", "measure")], pairs = nrow(means),
             positive_rank_sum = test$statistic, p = test$p.value, method = test$method)
}))
found$p_holm <- ave(found$p, found$kind, found$source, FUN = function(p) p.adjust(p, "holm"))
write.csv(found, "wilcoxon.csv", row.names = FALSE)
"""


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(folder)
        subprocess.run(["Rscript", SCRIPT], cwd=folder, check=True)
        subprocess.run(["Rscript", "-"], input=WILCOXON, text=True, cwd=folder, check=True)
        PRINTED_BY_R.mkdir(exist_ok=True)
        for table in ("artool_anova.csv", "wilcoxon.csv"):
            shutil.copy(folder / table, PRINTED_BY_R)
    (PRINTED_BY_R / "artool.R.sha256").write_text(script_digest() + "\n")


if __name__ == "__main__":
    main()
