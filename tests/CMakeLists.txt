file(GLOB sources CONFIGURE_DEPENDS support/*.cpp compiler/*.cpp sampler/*.cpp runtime/*.cpp)
add_executable(gtm_tests ${sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(gtm_tests PRIVATE gtm_library Catch2::Catch2)
target_compile_definitions(gtm_tests PRIVATE GTM_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
# The tests spend their time in the library, so optimising or instrumenting them only slows the build.
target_compile_options(gtm_tests PRIVATE -O0 -fno-sanitize=all)
include(Catch)
# Under a sanitizer, tests with the label `slow` would take up to minutes each.
catch_discover_tests(gtm_tests TEST_SPEC "~[slow]~[.]")
catch_discover_tests(gtm_tests TEST_SPEC "[slow]" PROPERTIES LABELS slow)

set(quick_commands awkward_text editors input_files intervals kept_runs run_folder show text)
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/command" command/*_test.py)
list(TRANSFORM files REPLACE "_test.py$" "")
foreach(topic IN LISTS files)
  add_test(NAME "command ${topic}" COMMAND Python3::Interpreter -m unittest ${topic}_test
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/command")
  set_tests_properties("command ${topic}" PROPERTIES ENVIRONMENT "GTM=$<TARGET_FILE:gtm>")
  if(NOT topic IN_LIST quick_commands)
    set_tests_properties("command ${topic}" PROPERTIES LABELS slow)
  endif()
endforeach()
add_test(NAME examples COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py"
         $<TARGET_FILE:gtm>)
set_tests_properties(examples PROPERTIES LABELS slow)

# Only scripts/fuzz builds this, with clang and sanitizers.
add_executable(analyse_fuzzer EXCLUDE_FROM_ALL fuzz/analyse_fuzzer.cpp fuzz/mutator.cpp)
target_link_libraries(analyse_fuzzer PRIVATE gtm_analyse)
target_link_options(analyse_fuzzer PRIVATE -fsanitize=fuzzer)
