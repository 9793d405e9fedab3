package dev.tributary.job.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import dev.tributary.config.JobFiles;
import dev.tributary.job.JobFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportOptionsTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("MINIO_USER", "id", "MINIO_PASSWORD", "hunter2", "AWS_SESSION_TOKEN", "of-other-keys");

  @TempDir Path directory;

  private ExportOptions parse(String destination) throws IOException {
    Path file = directory.resolve("job.yaml");
    Files.writeString(file, JobFixture.yaml("job", "query: SELECT 1\n" + destination));
    return ExportOptions.of(JobFiles.load(file).getFirst().destination(), ENVIRONMENT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          path: gs://bucket/x                                | must be a directory or s3://
          path: 's3://id:hunter2@bucket/x'                   | must name a bucket
          path: s3://bucket/a/../b                           | must not have an empty part
          path: 's3://{bucket}/x'                            | must not have a parameter in its bucket
          path: '/{root}/x'                                  | or its first directory
          path: ~/archive                                    | no ~ in front
          path: 'out/${DAY}'                                 | ${variable}
          path: out, mode: replace                           | one of append, overwrite, incremental
          path: out, partiton_by: host                       | is not a known key
          path: out, format: csv                             | must be parquet
          path: out, mode: incremental                       | must have day(COLUMN) or hour(COLUMN)
          path: out, lookback: 1h                            | needs mode: incremental
          path: out, partition_by: 'day(time), host'         | must be a list such as
          path: out, partition_by: 'day(a), hour(b)'         | must be a list such as
          path: out, partition_by: [month(time)]             | must be a list such as
          path: out, partition_by: [_hidden]                 | must be a list such as
          path: out, partition_by: [day(a), hour(a)]         | more than one day() or hour()
          path: out, lease_timeout: 30                       | with its unit
          path: out, lease_timeout: 1 month                  | with its unit
          path: out, lease_timeout: -5s                      | with its unit
          path: out, lease_timeout: 10ms                     | at least 1s
          path: out, file_size: 128                          | from 64KB to 32GB
          path: out, file_size: 33GB                         | from 64KB to 32GB
          path: out, compression: lzo                        | one of zstd, snappy, gzip, none
          path: out, s3: {region: x}                         | needs a path that starts with s3://
          path: s3://abc, s3: {endpoint: 'minio:9000'}       | must be http://host:port
          path: s3://abc, s3: {endpoint: 'http://hunter2@h'} | without credentials
          path: s3://abc, s3: {access_key_env: MINIO_USER}   | secret_key_env: is required
          path: s3://abc, s3: {access_key_env: hunter2}      | must name an environment variable
          path: s3://abc, s3: {ca_file: absent.pem}          | is not a file
          """)
  void aMistakeIsRefusedAtItsLineWithoutASecret(String keys, String reason) {
    assertThatThrownBy(() -> parse("destination: {" + keys + "}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("job.yaml:5", reason)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void valuesMayBeSpeltInTheUsualWays() throws IOException {
    ExportOptions options =
        parse(
            """
            destination:
              path: s3a://bucket/cpu/
              mode: Incremental
              partition_by: DAY( time )
              lookback: 1 day 2 hours
              file_size: 1.5 GiB
              s3: {access_key_env: MINIO_USER, secret_key_env: MINIO_PASSWORD}
            """);

    assertThat(options.path().resolve(Map.of())).hasToString("s3://bucket/cpu/");
    assertThat(options.partitioning().texts()).containsExactly("day(time)");
    assertThat(options.lookback()).isEqualTo(Duration.ofHours(26));
    assertThat(options.fileBytes()).isEqualTo(1536L << 20);
    assertThat(options.s3().variables()).doesNotContainKey("AWS_SESSION_TOKEN");
    assertThat(options.toString()).doesNotContain("hunter2");
  }

  @Test
  void theManualsDestinationsAreAccepted() throws IOException {
    List<String> examples =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(Path.of("docs/exports.md")))
            .results()
            .map(found -> found.group(1))
            .toList();

    assertThat(examples).isNotEmpty();
    for (String example : examples) {
      assertThat(example).contains(parse(example).path().text());
    }
  }
}
