//! Decides which agents the system has.

use crate::cpu::CpuAgent;
use crate::host::HostAgent;
use gangway_runtime::{Agent, Error, Result};
use hsa_sys::{HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_DSP, HSA_DEVICE_TYPE_GPU};

/// The agents that `GANGWAY_DEVICE_TYPE` asks for. The one that runs kernels comes first.
pub fn discover() -> Result<Vec<Box<dyn Agent>>> {
    let setting = std::env::var_os("GANGWAY_DEVICE_TYPE").unwrap_or_default();
    let device = match setting.to_ascii_lowercase().to_str() {
        Some("" | "cpu") => return Ok(vec![Box::new(CpuAgent::new(HSA_DEVICE_TYPE_CPU)?)]),
        Some("gpu") => CpuAgent::new(HSA_DEVICE_TYPE_GPU)?,
        Some("accelerator") => CpuAgent::new(HSA_DEVICE_TYPE_DSP)?,
        Some("amdgpu") => CpuAgent::as_amdgpu()?,
        _ => {
            let cause = format!("GANGWAY_DEVICE_TYPE is {setting:?}, not cpu, gpu, accelerator or amdgpu");
            return Err(Error::GENERIC.because(cause));
        }
    };
    let host = HostAgent::new(device.properties().compute_units);
    Ok(vec![Box::new(device), Box::new(host)])
}
