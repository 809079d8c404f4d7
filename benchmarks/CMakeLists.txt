add_custom_target(baselines)
foreach(baseline background dp_gaussian group_topic hidden_markov poisson_blocks sparse_block_text
                 unigrams)
  add_executable(baseline_${baseline} baselines/${baseline}.cpp)
  # gtm compiles for the host's processor, so its rivals may too.
  target_compile_options(baseline_${baseline} PRIVATE -O3 -march=native)
  add_dependencies(baselines baseline_${baseline})
endforeach()
