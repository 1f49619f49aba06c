//! The packages that Gangway's tools come in, and the commands that install them on this system.

use std::fs;

#[derive(Clone, Copy)]
pub enum Tool {
    Gcc,
    Binutils,
    Clang,
    OpenClLoader,
}

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Apt,
    Dnf,
    Pacman,
    Zypper,
    Conda,
}

/// A command for the system's package manager if that is a known one, and one for an active conda environment.
pub fn install_commands(tools: &[Tool]) -> Vec<String> {
    if tools.is_empty() {
        return Vec::new();
    }
    let conda = std::env::var_os("CONDA_PREFIX").map(|_| Manager::Conda);
    [Manager::of_system(), conda].into_iter().flatten().map(|manager| manager.install(tools)).collect()
}

impl Manager {
    fn of_system() -> Option<Manager> {
        let release = fs::read_to_string("/etc/os-release").or_else(|_| fs::read_to_string("/usr/lib/os-release"));
        let release = release.ok()?;
        let value = |key| release.lines().find_map(|line| line.strip_prefix(key));
        // A derived system, such as Ubuntu, lists those that it comes from in `ID_LIKE`.
        let values = ["ID=", "ID_LIKE="].into_iter().filter_map(value);
        values.flat_map(|value| value.split([' ', '"', '\''])).find_map(Manager::of_distribution)
    }

    fn of_distribution(name: &str) -> Option<Manager> {
        match name {
            "debian" | "ubuntu" => Some(Manager::Apt),
            "fedora" | "rhel" | "centos" => Some(Manager::Dnf),
            "arch" => Some(Manager::Pacman),
            "suse" | "opensuse" | "sles" => Some(Manager::Zypper),
            _ => None,
        }
    }

    fn install(self, tools: &[Tool]) -> String {
        let needs_sudo = self != Manager::Conda && !rustix::process::geteuid().is_root();
        let sudo = if needs_sudo { "sudo " } else { "" };
        let packages = Vec::from_iter(tools.iter().map(|&tool| self.package(tool)));
        format!("{sudo}{} {}", self.command(), packages.join(" "))
    }

    fn command(self) -> &'static str {
        match self {
            Manager::Apt => "apt install",
            Manager::Dnf => "dnf install",
            Manager::Pacman => "pacman -S",
            Manager::Zypper => "zypper install",
            Manager::Conda => "conda install -c conda-forge",
        }
    }

    fn package(self, tool: Tool) -> &'static str {
        match (tool, self) {
            (Tool::Gcc, _) => "gcc",
            (Tool::Binutils, _) => "binutils",
            (Tool::Clang, _) => "clang",
            (Tool::OpenClLoader, Manager::Apt) => "ocl-icd-libopencl1",
            (Tool::OpenClLoader, Manager::Zypper) => "libOpenCL1",
            (Tool::OpenClLoader, Manager::Dnf | Manager::Pacman | Manager::Conda) => "ocl-icd",
        }
    }
}
