"""What `cmake --install` and CPack give, used from outside the checkout."""

import shutil
import subprocess
import unittest
from pathlib import Path

from harness import GTM, REPOSITORY, TOKENS, CommandTest

BUILD = Path(GTM).parents[1]

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(study CXX)
find_package(gtm 0.1 REQUIRED)
add_executable(study study.cpp)
target_link_libraries(study PRIVATE gtm::gtm)
"""

PROGRAM = """
#include <gtm/gtm.hpp>
#include <iostream>

int main() {
  const gtm::Inputs inputs{"lda", {{"K", "2"}}, {{"tokens", "tokens.csv"}}};
  gtm::FitOptions options;
  options.out = "from-library";
  std::cout << gtm::write_report(gtm::fit(inputs, options)).string() << "\\n";
  try {
    gtm::check({"lda", {{"K", "0"}}});
  } catch (const gtm::UserError&) {
    std::cout << "refused\\n";
  }
}
"""


class InstallTest(CommandTest):
    def run_here(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def test_an_installation_can_be_moved_and_serves_the_command_and_a_program(self):
        self.run_here("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = Path(shutil.move(self.folder / "first", self.folder / "moved"))
        gtm = prefix / "bin/gtm"
        self.assertNotIn(str(BUILD), self.run_here("ldd", gtm).stdout)
        self.run_here(gtm, "fit", "lda", "--set=K=2", *self.table("tokens", TOKENS), "--out=run")
        self.run_here(gtm, "report", "run")
        self.assertIn("café", (self.folder / "run/report.html").read_text(encoding="utf-8"))
        self.assertTrue((prefix / "share/bash-completion/completions/gtm").is_file())

        self.write("study/CMakeLists.txt", PROJECT)
        self.write("study/study.cpp", PROGRAM)
        self.run_here("cmake", "-GNinja", "-Sstudy", "-Bbuilt", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_here("cmake", "--build", "built")
        self.assertEqual(self.run_here("built/study").stdout, "from-library/report.html\nrefused\n")
        traces = [(self.folder / run / "trace.csv").read_text() for run in ("run", "from-library")]
        self.assertEqual(*traces)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's packaging tools")
    def test_the_debian_package_names_its_dependencies(self):
        self.run_here("cpack", "--config", BUILD / "CPackConfig.cmake")
        (package,) = self.folder.glob("gtm_*.deb")
        depends = self.run_here("dpkg-deb", "--field", package, "Depends").stdout
        for library in ("libcsv3", "libgvc6", "libicu", "libstdc++6"):
            self.assertIn(library, depends)
        self.assertNotIn("llvm", depends)

    def test_missing_packages_are_named_with_the_command_that_installs_them(self):
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("LLVM", "fmt")]
        done = self.run_here("cmake", "-GNinja", "-S", REPOSITORY, "-Bbuilt", *hidden, status=1)
        self.assertIn("sudo apt-get install libfmt-dev llvm-19-dev\n", done.stderr)


class CompletionTest(CommandTest):
    def offers(self, *words):
        return self.gtm("--complete", *words).stdout.split()

    def test_commands_models_options_and_values_are_offered(self):
        self.assertEqual(self.offers("re"), ["resume", "report"])
        self.assertEqual(self.offers("fit", "--seed", "1", "pach"), ["pachinko", ":files"])
        self.assertEqual(self.offers("fit", "lda", "--swe"), ["--sweeps"])
        self.assertEqual(self.offers("fit", "lda", "--spellings", ""), ["merge", "keep"])
        self.assertEqual(self.offers("fit", "lda", "--sweeps", ""), [])
        self.assertEqual(self.offers("report", "ld"), [":files"])
        self.assertEqual(self.offers("nonsense", ""), [])

    def test_the_tables_are_those_of_the_model(self):
        self.assertEqual(self.offers("fit", "sbt", "--data", ""), ["links=", "words="])
        self.assertEqual(self.offers("fit", "sbt", "--data", "links="), [":files"])
        self.assertEqual(self.offers("fit", self.model("plate"), "--data", ""), [])
