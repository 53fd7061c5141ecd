# Run by cpack, before it packs anything, if A2SOLVE_CPU is native.
message(FATAL_ERROR "This build is for this machine's own processor, and could crash on another. To package, build with "
                    "-DA2SOLVE_CPU=x86-64-v3 for any processor with AVX2, or -DA2SOLVE_CPU=cascadelake for A2 nodes.")
