target_sources(a2_flow PRIVATE budget.cpp device_sums.cpp gradients.cpp local_means.cpp probes.cpp profiles.cpp
                               results.cpp sampler.cpp scalar_bounds.cpp sides.cpp slices.cpp spectra.cpp statistics.cpp
                               statistics_case.cpp time_average.cpp)
target_link_libraries(a2_flow PUBLIC a2_statistics_kernels)
