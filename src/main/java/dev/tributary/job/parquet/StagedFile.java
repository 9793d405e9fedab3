package dev.tributary.job.parquet;

import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.Upload;

/** A whole file that no reader sees yet. */
record StagedFile(Partition partition, DataFile file, Upload upload) {}
