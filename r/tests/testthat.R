library(testthat)
library(isomix)

test_check("isomix")
