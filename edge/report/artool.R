# Repeated-measures ANOVAs on aligned ranks, of artool.csv from `affectd report`.
# Once:                 install.packages("ARTool")
# Then, in this folder: Rscript artool.R
# It prints the results and saves them as artool_anova.csv.
library(ARTool)

d <- read.csv("artool.csv", na.strings = "", colClasses = "character", encoding = "UTF-8")
d$value <- as.numeric(d$value)
d$family <- trimws(paste(d$kind, d$source, ifelse(is.na(d$points), "", d$points)))
d$family <- ifelse(is.na(d$protocol), d$family, paste0(d$protocol, ": ", d$family))
d$intended_arousal <- substr(d$intended_state, 1, 2)
d$intended_valence <- substr(d$intended_state, 3, 4)

# One measure, with one mean for each participant and cell.
one_anova <- function(rows, factors) {
  cells <- aggregate(rows["value"], lapply(rows[c("participant", factors)], factor), mean)
  everyone <- nlevels(cells$participant)
  if (length(factors) > 1) {
    # Alignment strips the other factor's effect only from cells of one size. People seldom rate
    # all four states, and with them all, an effect of valence would show as one of arousal.
    n_cells <- prod(sapply(cells[factors], nlevels))
    cells <- cells[table(cells$participant)[cells$participant] == n_cells, ]
    cells$participant <- droplevels(cells$participant)
  }
  counts <- table(cells[factors])
  if (any(dim(counts) < 2) || any(counts < 2)) stop("too few participants have every cell")
  if (sd(cells$value) == 0) stop("every value is the same")
  # ARTool rounds to 8 decimals before it ranks, and some features are smaller than that.
  cells$value <- cells$value / sd(cells$value)
  model <- as.formula(paste("value ~", paste(factors, collapse = " * "), "+ (1 | participant)"))
  a <- suppressMessages(anova(art(model, data = cells))) # lme4 notes each variance of zero.
  data.frame(family = rows$family[1], measure = rows$measure[1], term = as.character(a$Term),
             participants = nlevels(cells$participant),
             F = a[["F"]], df = a[["Df"]], df_res = a[["Df.res"]], p = a[["Pr(>F)"]],
             p_holm = NA, left_out = everyone - nlevels(cells$participant))
}

analysis <- function(name, rows, factors) {
  rows <- rows[complete.cases(rows[factors]), ]
  found <- do.call(rbind, lapply(split(rows, paste(rows$family, rows$measure)), function(one) {
    tryCatch(one_anova(one, factors), error = function(e) {
      message(name, ": no test of ", one$measure[1], ": ", conditionMessage(e))
    })
  }))
  if (is.null(found)) return(NULL)
  found$p_holm <- ave(found$p, found$family, FUN = function(p) p.adjust(p, "holm"))
  cbind(analysis = name, found)
}

empathetic <- d[d$condition == "empathetic", ]
ratings <- d[d$kind == "item" & d$measure %in% c("arousal", "valence"), ]
results <- rbind(
  analysis("by agent", d, "condition"),
  # The ratings define these cells, so they are not tested against them.
  analysis("by rated state", empathetic[!empathetic$measure %in% c("arousal", "valence"), ],
           c("rated_arousal", "rated_valence")),
  analysis("by intended state", ratings, c("intended_arousal", "intended_valence"))
)
if (is.null(results)) stop("Nothing could be tested: see the messages above.")
options(width = 160)
print(results, digits = 3, row.names = FALSE)
write.csv(results, "artool_anova.csv", row.names = FALSE, na = "", fileEncoding = "UTF-8")
