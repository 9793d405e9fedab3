package dev.tributary.api;

import static dev.tributary.api.OpenApiDocument.anyObject;
import static dev.tributary.api.OpenApiDocument.array;
import static dev.tributary.api.OpenApiDocument.object;
import static dev.tributary.api.OpenApiDocument.type;

import dev.tributary.job.Job;
import dev.tributary.job.JobService;
import dev.tributary.job.RunRecord;
import dev.tributary.pipeline.Schemas;
import io.vertx.core.json.JsonObject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.Stream;

/** The job routes in the OpenAPI document, with one operation for each job. */
@Singleton
final class JobOperations implements Operations {
  private static final String TAG = "Jobs";

  private final JobService.Provider provider;

  JobOperations(JobService.Provider provider) {
    this.provider = provider;
  }

  @Override
  public void describe(OpenApiDocument document, Caller caller) {
    List<Job> jobs =
        provider.find().stream()
            .flatMap(service -> service.jobs().all().stream())
            .filter(job -> caller.maySee(Right.JOB, job.name()))
            .toList();
    if (jobs.isEmpty()) {
      return;
    }
    describeRuns(document);
    JsonObject submitted =
        document.schema("JobSubmission", object("run_id", "string", "status", "string"));
    for (Job job : jobs) {
      document
          .operation(
              "POST",
              "/jobs/" + OpenApiDocument.segment(job.name()) + "/run",
              TAG,
              "run " + job.name())
          .summary("Start the job " + job.name(), job.definition().pipeline().description())
          .parameter("query", "from", type("date-time"), "Backfill from this time on")
          .parameter("query", "to", type("date-time"), "Backfill the times before this")
          .body(document.schema(job.name() + " job parameters", Schemas.of(job.inputs())))
          .response(200, "The run is recorded", submitted)
          .errors(400, 404, 409, 429, 503, 507);
    }
  }

  private static void describeRuns(OpenApiDocument document) {
    JsonObject job =
        document.schema(
            "Job",
            object(
                "name",
                "string",
                "version",
                "string",
                "description",
                "string?",
                "status",
                "string",
                "destination",
                anyObject(),
                "parameters",
                array(type("string")),
                "parameter_schemas",
                array(anyObject())));
    JsonObject run = document.schema("JobRun", run());
    document
        .operation("GET", "/jobs", TAG, "list jobs")
        .summary("List the jobs", null)
        .response(200, "The jobs", document.schema("JobList", list("jobs", job)))
        .errors();
    document
        .operation("GET", "/jobs/runs", TAG, "list job runs")
        .summary("List runs, newest first", null)
        .parameter("query", "job", type("string"), "Only this job's")
        .parameter(
            "query",
            "limit",
            type("integer").put("default", JobRoutes.USUAL_LIMIT),
            "How many, from 1 to " + JobRoutes.MAX_LIMIT)
        .response(200, "The runs", document.schema("JobRunList", list("runs", run)))
        .errors(400);
    document
        .operation("GET", "/jobs/runs/{id}", TAG, "get job run")
        .summary("Show a run and its progress", null)
        .parameter("path", "id", type("string"), "The run's id")
        .response(200, "The run", run)
        .errors(404);
    document
        .operation("POST", "/jobs/runs/{id}/cancel", TAG, "cancel job run")
        .summary("Ask a run to stop", null)
        .parameter("path", "id", type("string"), "The run's id")
        .response(
            200,
            "Whether the run had not yet ended",
            document.schema(
                "JobCancellation",
                object("success", "boolean", "run_id", "string", "cancelled", "boolean")))
        .errors();
  }

  private static JsonObject run() {
    List<String> statuses =
        Stream.of(RunRecord.Status.values()).map(RunRecord.Status::label).toList();
    return object(
        "run_id", "string",
        "job", "string",
        "status", type("string").put("enum", statuses),
        "caller", "string?",
        "parameters", anyObject(),
        "backfill", object("from", "date-time?", "to", "date-time?").mergeIn(type("object?")),
        "created_at", "date-time",
        "started_at", "date-time?",
        "finished_at", "date-time?",
        "rows_written", "int64?",
        "bytes_written", "int64?",
        "progress", "number?",
        "snapshot_id", "string?",
        "error", "string?");
  }

  private static JsonObject list(String key, JsonObject item) {
    return object("success", "boolean", key, array(item), "count", "integer");
  }
}
