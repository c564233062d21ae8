#include <algorithm>

#include "autograder/lab/digest.h"
#include "autograder/process/process.h"
#include "autograder/process/scratch.h"
#include "autograder/publish/release.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::classroom {
namespace {

namespace fs = std::filesystem;
using Digests = std::map<std::string, std::string>;  // by path

constexpr std::string_view kManifestHeader = "# gpulab release, format 1";

Digests parseManifest(const std::string& text) {
  const std::vector<std::string_view> lines = splitLines(text);
  if (lines.empty() || lines[0] != kManifestHeader) {
    throw std::invalid_argument(kManifest + " is damaged, or from another version of gpulab");
  }
  Digests digests;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::size_t gap = line.find("  ");
    const fs::path path = gap == std::string_view::npos ? "" : line.substr(gap + 2);
    if (path.empty() || path.is_absolute() || std::ranges::contains(path, "..")) {
      throw std::invalid_argument(formatted("{} has a bad line: {}", kManifest, line));
    }
    digests[path] = line.substr(0, gap);
  }
  return digests;
}

Digests installedIn(const fs::path& folder) {
  return fs::exists(folder / kManifest) ? parseManifest(readFile(folder / kManifest)) : Digests();
}

std::string digestOf(const fs::path& file) {
  return fs::exists(file) ? sha256(readFile(file)) : "";
}

std::string differences(const fs::path& before, const std::string& after) {
  const ScratchFolder scratch;
  writeFile(scratch.path() / "after", after);
  return runProcess({.arguments = {"diff", "-uN", "--label=as you got it", "--label=as it is now",
                                   before, scratch.path() / "after"}})
      .output;
}

class Installer {
 public:
  Installer(const FileTree& release, const fs::path& folder)
      : release_(release), folder_(folder), installed_(installedIn(folder)) {}

  // The records go last, so that an interrupted update can simply be run again.
  std::string run() {
    for (const auto& [path, content] : release_) {
      if (!isRecord(path)) install(path, content);
    }
    for (const auto& [path, digest] : installed_) {
      if (!release_.contains(path)) withdraw(path, digest);
    }
    for (const auto& [path, content] : release_) {
      if (path.starts_with(kOriginals)) write(path, content);
    }
    write(kManifest, release_.at(kManifest));
    return report_ + (changed_ == 0 ? "Nothing else has changed.\n"
                                    : counted(changed_, "file") + " changed.\n");
  }

 private:
  static bool isRecord(const std::string& path) {
    return path == kManifest || path.starts_with(kOriginals);
  }

  void write(const std::string& path, const FileContent& content) const {
    writeFile(folder_ / path, content.bytes);
    constexpr fs::perms kExecute =
        fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
    if (content.executable) fs::permissions(folder_ / path, kExecute, fs::perm_options::add);
  }

  void install(const std::string& path, const FileContent& content) {
    const std::string now = digestOf(folder_ / path);
    const std::string wanted = sha256(content.bytes);
    const std::string before = installed_.contains(path) ? installed_.at(path) : "";
    const bool edited = !now.empty() && now != before;
    if (now == wanted || (edited && before == wanted)) return;

    if (release_.contains(kOriginals + path)) {
      describeSkeleton(path, content, edited);
      if (edited) return;
    } else if (edited) {
      const std::string kept = formatted("{}.yours-{}", path, now.substr(0, 6));
      fs::rename(folder_ / path, folder_ / kept);
      report_ += formatted("You had changed {}, which is the course's. Your version is now {}.\n",
                           path, kept);
    }
    write(path, content);
    ++changed_;
  }

  void describeSkeleton(const std::string& path, const FileContent& content, bool edited) {
    if (!edited && !installed_.contains(path)) {
      if (fs::path(path).stem() != "tests") report_ += formatted("New: {}\n", path);
      return;
    }
    const std::string changes = differences(folder_ / (kOriginals + path), content.bytes);
    if (changes.empty()) return;
    report_ += formatted("The skeleton of {} has changed. {}\n{}\n", path,
                         edited ? "Your work is untouched: make these changes in it yourself."
                                : "You had not started, so you have the new one.",
                         changes);
  }

  void withdraw(const std::string& path, const std::string& digest) {
    const std::string now = digestOf(folder_ / path);
    if (now == digest) {
      std::error_code notEmpty;
      for (fs::path part = path; !part.empty() && fs::remove(folder_ / part, notEmpty);)
        part = part.parent_path();
      ++changed_;
    } else if (!now.empty()) {
      report_ +=
          formatted("{} is no longer in the course. It is kept, since you changed it.\n", path);
    }
  }

  const FileTree& release_;
  const fs::path& folder_;
  Digests installed_;
  std::string report_;
  std::size_t changed_ = 0;
};

}  // namespace

void addManifest(FileTree& files) {
  files.erase(kManifest);
  std::string text = formatted("{}\n", kManifestHeader);
  for (const auto& [path, content] : files)
    text += formatted("{}  {}\n", sha256(content.bytes), path);
  files[kManifest] = {text};
}

FileTree readRelease(const fs::path& tree) {
  // A download may wrap the release in a folder, and a folder may hold much else, such as a build.
  std::optional<std::string> prefix;
  FileTree files;
  walkTree(tree, [&](const TreeEntry& entry) {
    if (entry.path != kManifest && !entry.path.ends_with('/' + kManifest)) return;
    if (prefix && prefix->size() + kManifest.size() <= entry.path.size()) return;
    prefix = entry.path.substr(0, entry.path.size() - kManifest.size());
    files[kManifest] = {entry.read(kLargestFile)};
  });
  if (!prefix)
    throw std::invalid_argument(
        formatted("{} is no release: it has no {}", tree.string(), kManifest));

  const Digests digests = parseManifest(files[kManifest].bytes);
  walkTree(tree, [&](const TreeEntry& entry) {
    if (entry.kind != TreeEntry::Kind::file || !entry.path.starts_with(*prefix)) return;
    const std::string path = entry.path.substr(prefix->size());
    if (digests.contains(path)) files[path] = {entry.read(kLargestFile), entry.executable};
  });
  for (const auto& [path, digest] : digests) {
    if (!files.contains(path) || sha256(files[path].bytes) != digest) {
      throw std::invalid_argument(
          formatted("{} is not as it was released: {} is missing or changed", tree.string(), path));
    }
  }
  return files;
}

std::vector<std::string> editedFiles(const fs::path& folder) {
  std::vector<std::string> edited;
  for (const auto& [path, digest] : installedIn(folder)) {
    if (fs::exists(folder / path) && digestOf(folder / path) != digest) edited.push_back(path);
  }
  return edited;
}

std::string installRelease(const FileTree& release, const fs::path& folder) {
  return Installer(release, folder).run();
}

}  // namespace gpulab::classroom
