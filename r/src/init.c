/* The entry points of the Rust library in rust/, as R registers them. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

SEXP savvy_dispatch__ffi(SEXP job, SEXP arguments);
SEXP savvy_initialise__ffi(DllInfo *dll);

/* Rust cannot be jumped over, so it returns a failure as a pointer with its lowest bit set: to a message,
   or to a jump of R's own, such as an interrupt, that goes on from here. */
static SEXP unwrap(SEXP result) {
    if (((uintptr_t) result & 1) == 0) return result;
    SEXP failure = (SEXP) ((uintptr_t) result - 1);
    if (TYPEOF(failure) == CHARSXP) Rf_errorcall(R_NilValue, "%s", CHAR(failure));
    R_ContinueUnwind(failure);
}

static SEXP dispatch(SEXP job, SEXP arguments) {
    return unwrap(savvy_dispatch__ffi(job, arguments));
}

static const R_CallMethodDef routines[] = {{"dispatch", (DL_FUNC) &dispatch, 2}, {NULL, NULL, 0}};

void attribute_visible R_init_isomix(DllInfo *dll) {
    R_registerRoutines(dll, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    unwrap(savvy_initialise__ffi(dll));
}
