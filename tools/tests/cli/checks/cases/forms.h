// Each file of cases is built twice: with -DIS_FAULTY for its kernels' faulty forms, and without for the mended ones.

#ifdef IS_FAULTY
#define EITHER(faulty, mended) faulty
#define FAULTY(...) __VA_ARGS__
#define MENDED(...)
#else
#define EITHER(faulty, mended) mended
#define FAULTY(...)
#define MENDED(...) __VA_ARGS__
#endif
