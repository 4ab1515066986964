#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "api/ingest_job.h"

namespace parquet {
class WriterProperties;
}

namespace millrace::hudi {

// The settings for a base file, with each column's encoding chosen from the file's first rows.
std::shared_ptr<parquet::WriterProperties> ChooseParquetSettings(const arrow::RecordBatch& first_rows,
                                                                 api::Compression compression);

}  // namespace millrace::hudi
