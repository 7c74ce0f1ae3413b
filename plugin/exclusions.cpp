// Decides which code is not the program's own: what the user lists, and the C++ library.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SpecialCaseList.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cstdlib>

#include "passes.h"

namespace fizz {
namespace {

// The variable names the list's files, one on a line. Clang parses -mllvm before it loads a plugin.
std::unique_ptr<SpecialCaseList> readList(Module &module, const char *variable) {
  SmallVector<StringRef> files;
  if (const char *value = std::getenv(variable)) StringRef(value).split(files, '\n', -1, false);
  if (files.empty()) return nullptr;
  std::string error;
  auto list = SpecialCaseList::create(std::vector<std::string>(files.begin(), files.end()),
                                      *vfs::getRealFileSystem(), error);
  if (!list)
    module.getContext().emitError("fizz cannot use a list of files and functions: " + error +
                                  "; give it lines such as src:*/zlib/* and fun:checksum");
  return list;
}

bool listsFunction(const SpecialCaseList &list, const Function &function) {
  return list.inSection("coverage", "fun", function.getName());
}

// Clang matches only the file that it compiles. Here the header that defines a function counts too.
bool listsSource(const SpecialCaseList &list, const Function &function) {
  auto lists = [&](StringRef file) { return list.inSection("coverage", "src", file); };
  auto listsFile = [&](const DIScope &scope) {
    return lists(scope.getFilename()) ||
           lists((scope.getDirectory() + "/" + scope.getFilename()).str());
  };
  const DISubprogram *source = function.getSubprogram();
  return lists(function.getParent()->getSourceFileName()) ||
         (source && (listsFile(*source) || listsFile(*source->getUnit())));
}

}  // namespace

// Gives the listed functions the attribute that no_sanitize("coverage") gives.
void markExcluded(Module &module) {
  auto allowed = readList(module, "FIZZ_ALLOWLIST"), ignored = readList(module, "FIZZ_IGNORELIST");
  for (Function &function : module) {
    if (!hasBody(function)) continue;
    if ((allowed && !(listsSource(*allowed, function) && listsFunction(*allowed, function))) ||
        (ignored && (listsSource(*ignored, function) || listsFunction(*ignored, function))))
      function.addFnAttr(Attribute::NoSanitizeCoverage);
  }
}

// By its mangled name, which needs no debug information.
bool isStandardLibrary(const Function &function) {
  static const Regex names("^_ZZ?N?[KRO]*(S[tabsiod]|9__gnu_cxx|18FuzzedDataProvider)");
  return names.match(function.getName());
}

}  // namespace fizz
