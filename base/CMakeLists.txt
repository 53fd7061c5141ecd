add_library(a2_base STATIC host_memory.cpp text.cpp work_queue.cpp)
target_link_libraries(a2_base PUBLIC a2_options fmt::fmt Threads::Threads)
