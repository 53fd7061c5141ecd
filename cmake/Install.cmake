# Everything that is installed beside the binary. See docs/installing.md.
# The layout is fixed: the Python tools find the binary and the batch script by their paths from share/a2solve.
set(share share/a2solve)

install(DIRECTORY scripts/a2tools cases cluster DESTINATION ${share} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
install(FILES environment.yml DESTINATION ${share}) # cluster/blueprint.yaml stages it.
install(FILES README.md CHANGELOG.md DESTINATION share/doc/a2solve)
install(DIRECTORY docs DESTINATION share/doc/a2solve)

# A command imports a2tools from beside its resolved path, so bin holds only a link to it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(command a2solve-report a2solve-study)
  install(PROGRAMS scripts/${command} DESTINATION ${share})
  file(CREATE_LINK ../${share}/${command} ${PROJECT_BINARY_DIR}/links/${command} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${command} DESTINATION bin)
endforeach()
