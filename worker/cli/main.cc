// The command line. CLI11 is slow to compile, so this is the one file that includes it.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>

#include "core/error.h"
#include "core/suggest.h"
#include "worker/cli/init_command.h"
#include "worker/cli/run_command.h"
#include "worker/cli/seek_command.h"
#include "worker/cli/validate_command.h"
#include "worker/runtime/allocator.h"
#include "worker/runtime/console.h"

namespace millrace::cli {
namespace {

CLI::App& AddCommand(CLI::App& app, const char* name, const char* description, std::string_view example) {
  return *app.add_subcommand(name, description)->footer(fmt::format("Example:\n  {}", example));
}

void AddFiles(CLI::App& command, std::vector<std::string>& files) {
  command.add_option("-f,--filename", files, "A YAML or JSON file, a folder of them, or - for standard input")
      ->type_name("FILE")
      ->required();
}

void AddJsonOutput(CLI::App& command, bool& json_output, const char* description) {
  command.add_option_function<std::string>(
             "-o,--output", [&](const std::string&) { json_output = true; }, description)
      ->check(CLI::IsMember({"json"}).description(""))
      ->type_name("json");
}

void AddKafkaOptions(CLI::App& command, KafkaOptions& options) {
  command.add_option("--brokers", options.brokers, "Some of the brokers")
      ->delimiter(',')
      ->type_name("HOST:PORT")
      ->required();
  command.add_option("--topic,--topics", options.topics, "Repeat it, or use commas, for several")->delimiter(',');
  command.add_option("--topic-pattern", options.topic_pattern, "A regular expression for whole topic names");
  CLI::Option* user = command.add_option("--username", options.username, "SASL, with the password in $KAFKA_PASSWORD");
  command.add_option("--mechanism", options.mechanism, "PLAIN (the default), SCRAM-SHA-256 or SCRAM-SHA-512")
      ->needs(user);
  command.add_flag("--tls", options.tls, "Use TLS. The next three imply it");
  command.add_option("--ca-file", options.ca_file, "The PEM certificates to trust")->type_name("FILE");
  CLI::Option* cert = command.add_option("--cert-file", options.cert_file, "A client certificate")->type_name("FILE");
  cert->needs(command.add_option("--key-file", options.key_file, "Its key")->type_name("FILE")->needs(cert));
  command.add_option("--schema-registry", options.schema_registry, "The messages are Avro")->type_name("URL");
}

void AddInit(CLI::App& app, int& exit_code) {
  static InitOptions options;
  CLI::App& init = AddCommand(app, "init", "Sample topics and print an IngestJob for them, to edit and apply",
                              "millrace init --brokers localhost:9092 --topic alarms --hudi /data/alarms >alarms.yaml");
  AddKafkaOptions(init, options.kafka);
  init.add_option("--hudi", options.path, "The table's folder, s3:// or hdfs:// path")->type_name("PATH")->required();
  init.add_option("--name", options.name, "The job's name. By default, the table's");
  init.add_option("--time-zone", options.time_zone, "The zone of times that name none, such as Asia/Shanghai");
  init.add_option("--samples", options.samples, "About how many messages to read, from the oldest and the newest")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000'000).description(""));
  init.callback([&] { exit_code = InitCommand(options); });
}

void AddRun(CLI::App& app, int& exit_code) {
  static RunOptions options;
  runtime::JobOptions& job = options.job;
  CLI::App& run = AddCommand(app, "run", "Run the last Millrace resource of a file, with no cluster",
                             "millrace run -f alarms.yaml --until-caught-up");
  AddFiles(run, options.files);
  run.add_flag("--until-caught-up", job.until_caught_up, "End an IngestJob at the end offsets seen at its start");
  run.add_flag("--dry-run", job.dry_run, "Check everything and write nothing");
  AddJsonOutput(run, job.json_output, "Print the final status alone on standard output");
  run.add_option("--index", job.index, "This process's place among replicas or parallelism, from 0")
      ->envname("JOB_COMPLETION_INDEX")
      ->check(CLI::Range(0, 255).description(""));
  run.add_option("--references", options.references_folder, "A folder of secrets/NAME/KEY and configmaps/NAME/KEY")
      ->type_name("FOLDER");
  run.add_option("--listen", job.listen, "Serve /metrics, /healthz, /readyz and /status")->type_name("HOST:PORT");
  run.add_option("--threads", job.threads, "By default the CPU limit, or else the cores up to 4")
      ->check(CLI::Range(1, 1024).description(""));
  run.add_option("--memory", job.memory_limit, "Size the buffers for this. By default the memory limit, or else 512Mi")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check([](const std::string& bytes) { return std::stod(bytes) < 32 << 20 ? "must be at least 32Mi" : ""; })
      ->type_name("SIZE");
  run.callback([&] { exit_code = RunCommand(options); });
}

void AddValidate(CLI::App& app, int& exit_code) {
  static ValidateOptions options;
  CLI::App& validate = AddCommand(app, "validate", "Accept and refuse what the Kubernetes API server would",
                                  "millrace validate -f alarms.yaml");
  AddFiles(validate, options.files);
  validate.add_option("--previous", options.previous_files, "The version being replaced, to check what may change")
      ->type_name("FILE");
  AddJsonOutput(validate, options.json_output, "Print each resource with its defaults, one to a line");
  validate.callback([&] { exit_code = ValidateCommand(options); });
}

void AddSeek(CLI::App& app, int& exit_code) {
  static SeekOptions options;
  CLI::App& seek =
      AddCommand(app, "seek", "Find each partition's offset for a time. It changes nothing",
                 "millrace seek --brokers localhost:9092 --topic alarms --time 2022-11-03T11:05+08:00 --field-path ts");
  AddKafkaOptions(seek, options.kafka);
  seek.add_option("--time", options.time, "ISO 8601, or milliseconds since 1970")->required();
  seek.add_option("--time-zone", options.time_zone, "For times with no offset, such as Asia/Shanghai");
  CLI::Option* path =
      seek.add_option("--field-path", options.field_path, "A time inside the messages. Left out, Kafka's timestamps");
  seek.add_option("--time-format", options.time_format,
                  "A Java pattern, or epochMillis and the like. Left out, ISO 8601")
      ->needs(path);
  seek.add_option("--max-disorder", options.max_disorder, "How far a time may lag an earlier one, such as 10m. Bisects")
      ->needs(path);
  seek.add_option("--max-bytes-per-second", options.max_bytes_per_second, "Spares the brokers, such as 50Mi");
  seek.add_option("--match", options.match, "AtOrAfter (the default) or Nearest");
  seek.add_option("--group", options.group, "Also show where this consumer group is, and how far it would move");
  AddJsonOutput(seek, options.json_output, "Print an OffsetSeek's status in place of the table");
  seek.callback([&] { exit_code = SeekCommand(options); });
}

// The names that a mistyped word may have been meant for.
std::vector<std::string> NamesIn(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::App* subcommand : command.get_subcommands(nullptr)) names.push_back(subcommand->get_name());
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  return names;
}

void ExplainUsage(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::string message = error.what();
  if (const std::vector<std::string> unknown = app.remaining(/*recurse=*/true); !unknown.empty()) {
    const std::string closest = ClosestName(unknown.front(), NamesIn(command));
    message = fmt::format("'{}' is not expected here", unknown.front());
    if (!closest.empty()) {
      message += fmt::format("; did you mean {}?", closest);
    } else if (command.get_option_no_throw("-f") != nullptr && !unknown.front().starts_with('-')) {
      message += "; a file needs -f before it";
    }
  }
  fmt::print(stderr, "{}\nSee: millrace {}--help\n", message, &command == &app ? "" : command.get_name() + " ");
}

// OpenSSL and libcurl would look under the prefix that they were built for.
void UseSystemCertificates() {
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (access(bundle, R_OK) == 0) setenv("SSL_CERT_FILE", bundle, /*overwrite=*/0);
  }
}

int Main(int argc, char** argv) {
  runtime::UseOneAllocator();
  UseSystemCertificates();
  std::signal(SIGPIPE, SIG_IGN);
  runtime::StartLogging();

  CLI::App app("Moves data from Kafka to Hudi or Kafka, and from Hive or Hudi to ClickHouse, exactly once", "millrace");
  app.footer(
      "Example:\n  millrace init --brokers localhost:9092 --topic alarms --hudi /data/alarms >alarms.yaml\n"
      "  millrace run -f alarms.yaml --until-caught-up\n\n"
      "Exit codes: 0 done, 1 failed or blocked, 2 invalid, 143 stopped before the end");
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
  app.require_subcommand(1);
  int exit_code = runtime::kDone;
  AddInit(app, exit_code);
  AddRun(app, exit_code);
  AddValidate(app, exit_code);
  AddSeek(app, exit_code);
  for (CLI::App* command : app.get_subcommands(nullptr)) command->set_version_flag("--version", app.version());

  try {
    app.parse(argc, argv);
    return exit_code;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) {
      fmt::print(stderr, "{}", app.help());
    } else {
      ExplainUsage(app, error);
    }
    return runtime::kInvalid;
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return error.kind() == ErrorKind::kInvalid ? runtime::kInvalid : runtime::kFailed;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return runtime::kFailed;
  }
}

}  // namespace
}  // namespace millrace::cli

int main(int argc, char** argv) { return millrace::cli::Main(argc, argv); }
