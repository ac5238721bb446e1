# clutch-rewrite for a package that cannot depend on one version of clang, as a wheel cannot. The rewriter is a
# module that leaves libclang's functions undefined, and the program is a launcher that opens the two.
add_library(rewriter_module MODULE entry.c)
target_link_libraries(rewriter_module PRIVATE rewriter)
target_include_directories(rewriter_module SYSTEM PRIVATE "$<TARGET_PROPERTY:rewriter,INCLUDE_DIRECTORIES>")
target_link_options(rewriter_module PRIVATE LINKER:--gc-sections)
set_target_properties(rewriter_module PROPERTIES OUTPUT_NAME clutch-rewrite SKIP_BUILD_RPATH ON)

add_executable(clutch-rewrite launcher.c)
target_link_libraries(clutch-rewrite PRIVATE clutch_flags clutch_parts)
target_link_options(clutch-rewrite PRIVATE LINKER:--gc-sections)
file(RELATIVE_PATH module_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${folder_of_commands_loader}")
target_compile_definitions(clutch-rewrite PRIVATE MODULE_FOLDER="${module_folder}")
add_dependencies(clutch-rewrite rewriter_module)

install(TARGETS clutch-rewrite COMPONENT command)
file(RELATIVE_PATH destination "${CMAKE_INSTALL_PREFIX}" "${folder_of_commands_loader}")
install(TARGETS rewriter_module LIBRARY DESTINATION "${destination}" COMPONENT command)
