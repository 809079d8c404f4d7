// The whole of the library's interface, for programs that link to it.
#pragma once

#include "runtime/api/catalogue.hpp"
#include "runtime/api/copy_run.hpp"
#include "runtime/api/failure.hpp"
#include "runtime/api/gtm.hpp"
#include "runtime/api/outline.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/result_tables.hpp"
#include "runtime/api/topics.hpp"
#include "runtime/api/verify.hpp"
#include "runtime/data/memory_table.hpp"
