// One round of the soak for each API: it creates all that it needs, runs PACKETS dispatches, and destroys it again.
// Dispatch i adds its number of work-items to word i, so one that is lost or runs twice shows.

enum { PACKETS = 4096 };

// Now and then one is large enough for the workers.
static inline unsigned items_of(int packet) { return packet % 512 == 511 ? 1 << 16 : 1 + packet % 3; }

void hsa_round(unsigned *words);
void opencl_round(unsigned *words);
void opencl_prepare(void);
