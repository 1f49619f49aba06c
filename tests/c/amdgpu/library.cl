// Two thousand kernels, from store_1000 to store_2999, and the variable that kernels.cl lacks.

global int outside = 7;

#define ONE(number) kernel void store_##number(global int *out) { *out = number; }
#define TEN(start) \
    ONE(start##0) ONE(start##1) ONE(start##2) ONE(start##3) ONE(start##4) \
    ONE(start##5) ONE(start##6) ONE(start##7) ONE(start##8) ONE(start##9)
#define HUNDRED(start) \
    TEN(start##0) TEN(start##1) TEN(start##2) TEN(start##3) TEN(start##4) \
    TEN(start##5) TEN(start##6) TEN(start##7) TEN(start##8) TEN(start##9)
#define THOUSAND(start) \
    HUNDRED(start##0) HUNDRED(start##1) HUNDRED(start##2) HUNDRED(start##3) HUNDRED(start##4) \
    HUNDRED(start##5) HUNDRED(start##6) HUNDRED(start##7) HUNDRED(start##8) HUNDRED(start##9)

THOUSAND(1)
THOUSAND(2)
