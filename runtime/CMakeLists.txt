gtm_stage(data PUBLIC gtm_model tsl::robin_map
          PRIVATE gtm_explain gtm_plan EXPAT::EXPAT ICU::uc nlohmann_json::nlohmann_json
                  OpenSSL::Crypto ZLIB::ZLIB ${CSV_LIBRARY})
target_compile_definitions(gtm_data PRIVATE ZLIB_CONST)
# At -O2 alone, GCC does not vectorise the loops over the bytes of a file.
target_compile_options(gtm_data PRIVATE -ftree-vectorize)
gtm_embed(gtm_data stop_list_files "${CMAKE_CURRENT_SOURCE_DIR}/data/*.stop")
gtm_stage(sample PUBLIC gtm_codegen Threads::Threads PRIVATE Boost::headers)
gtm_stage(results PUBLIC gtm_sample gtm_data nlohmann_json::nlohmann_json PRIVATE ZLIB::ZLIB)
gtm_stage(predict PUBLIC gtm_sample PRIVATE Boost::headers)
gtm_stage(assess PUBLIC gtm_model PRIVATE Boost::headers)
gtm_stage(posterior PUBLIC gtm_results gtm_assess PRIVATE gtm_analyse)
# At -O2 alone, GCC does not vectorise the loops that compare draws.
target_compile_options(gtm_posterior PRIVATE -ftree-vectorize)
gtm_stage(simulate PUBLIC gtm_sample)
gtm_stage(verify PUBLIC gtm_analyse gtm_simulate PRIVATE Boost::headers)
gtm_stage(report PUBLIC gtm_results gtm_teach PRIVATE Boost::headers)
gtm_embed(gtm_report report_files "${CMAKE_CURRENT_SOURCE_DIR}/report/page/*")
gtm_stage(api PUBLIC gtm_analyse gtm_explain gtm_results gtm_predict gtm_posterior gtm_simulate
          gtm_report gtm_teach gtm_verify)
gtm_embed(gtm_api model_files "${PROJECT_SOURCE_DIR}/models/*.gtm")
target_compile_definitions(gtm_api PRIVATE GTM_VERSION="${PROJECT_VERSION}")
