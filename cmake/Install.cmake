# Everything that is installed beside the binary. See docs/installing.md.
# The layout is fixed: the Python tools in share/a2solve find the binary in bin.
set(share share/a2solve)

install(DIRECTORY scripts/a2tools cases cluster DESTINATION ${share} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
install(PROGRAMS cluster/a2solve.sbatch DESTINATION ${share}/a2tools) # As pip does.
install(FILES environment.yml DESTINATION ${share}) # cluster/blueprint.yaml stages it.
install(FILES README.md CHANGELOG.md DESTINATION share/doc/a2solve)
install(DIRECTORY docs DESTINATION share/doc/a2solve)

# A command imports a2tools from beside its resolved path, so bin holds only a link to it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(command a2solve-preview a2solve-report a2solve-study)
  install(PROGRAMS scripts/${command} DESTINATION ${share})
  file(CREATE_LINK ../${share}/${command} ${PROJECT_BINARY_DIR}/links/${command} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${command} DESTINATION bin)
endforeach()
