//! Checked runs find each kind of fault, and nothing once it is mended.
//!
//! The kernels are in `cases/`, with comments that say what their faulty forms have to report:
//!
//! ```c
//! // Reports: a data race ... at offset 20 of tile
//! kernel void missing_barrier(global int *data) {
//!     local int tile[64];
//!     if (ID == 3) tile[5] = 1; // Here: work-item (3, 0, 0) stored
//!     MENDED(barrier(CLK_LOCAL_MEM_FENCE));
//!     if (ID == 40) data[0] = tile[5]; // Here: work-item (40, 0, 0) loaded
//! }
//! ```
//!
//! | comment | meaning |
//! |---|---|
//! | `Reports:` | Starts a case. Its kernel has exactly one finding, whose first line has these words. |
//! | `Here:` | The report names and quotes this line, with these words. A `;` stands between two such mentions. |
//! | `Checks:` | Comes before `Reports:`, and chooses other checks than the default ones. |
//! | `Not in SPIR-V:` | Comes before `Reports:`, and says why SPIR-V cannot express the fault. |
//!
//! `...` stands for any text. Words in `[` and `]` need the names of private variables, which our SPIR-V lacks.
//! Each kernel runs in two work-groups of 64, and its parameters' names choose its arguments.

mod buffers;
mod case;
mod languages;
mod reports;
