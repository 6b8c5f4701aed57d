# The peer: Rscript nuggets.R DATA.csv SPEC.toml TNORM MIN_SUPPORT MIN_CONFIDENCE MAX_LENGTH
# It knows the specs that workloads.py writes: categories, or three terms that sum to 1. Prints the count of rules.
suppressPackageStartupMessages({
  library(data.table)
  library(nuggets)
})
options(cli.progress_show_after = Inf)
given <- setNames(as.list(commandArgs(TRUE)), c("data", "spec", "tnorm", "support", "confidence", "length"))
support <- as.numeric(given$support)
spec <- RcppTOML::parseTOML(given$spec)$columns
rows <- fread(given$data, select = names(spec), na.strings = "")

ramp <- function(x, from, to) pmax(pmin((x - from) / (to - from), 1), 0)

degrees_of <- function(column) {
  x <- rows[[column]]
  peaks <- unlist(spec[[column]]$terms$medium$triangle)
  if (is.null(peaks)) {
    counts <- rows[!is.na(x), .N, keyby = c(column)]
    return(lapply(counts[[column]][counts$N >= support * nrow(rows)], function(value) !is.na(x) & x == value))
  }
  down <- ramp(x, peaks[2], peaks[1])
  up <- ramp(x, peaks[2], peaks[3])
  degrees <- lapply(list(down, 1 - down - up, up), nafill, fill = 0)
  degrees[vapply(degrees, mean, 0) >= support]
}

by_column <- lapply(names(spec), degrees_of)
items <- unlist(by_column, recursive = FALSE)
rules <- dig_associations(
  as.data.frame(setNames(items, paste0("item", seq_along(items)))),
  disjoint = rep(names(spec), lengths(by_column)),
  t_norm = switch(given$tnorm, product = "goguen", min = "goedel"),
  min_support = support,
  min_confidence = as.numeric(given$confidence),
  min_length = 1,
  max_length = as.integer(given$length) - 1,
  threads = parallel::detectCores()
)
cat(sprintf('{"rule_count": %d}\n', nrow(rules)))
