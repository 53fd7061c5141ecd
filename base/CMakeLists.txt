add_folder_library(a2_base .)
target_link_libraries(a2_base PUBLIC a2_options fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
