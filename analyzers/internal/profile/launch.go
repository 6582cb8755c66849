package profile

import (
	"math"
	"slices"
	"time"
)

// A Launch holds the hardware counters of one run of a kernel.
type Launch struct {
	// Kernel is as the tool printed it. It may be empty.
	Kernel string
	Mark   Mark
	// Metrics are known by Nsight Compute's names. Times are in nanoseconds, and sizes in bytes.
	Metrics map[string]Metric
	Advice  []Advice
	// Lines is empty unless the counters are known by their line of source.
	Lines []Line
	// Limiter is the resource that the advice says limits occupancy, or "".
	Limiter string
	// CountsSource is true if the tool has counted the excess sectors of each instruction.
	CountsSource bool
}

// A Metric is the value of one counter.
type Metric struct {
	Value float64
	Mark  Mark
}

// The metrics that are judged or compared.
const (
	Time                 = "gpu__time_duration.sum"
	MemoryThroughput     = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"
	DRAMThroughput       = "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"
	ComputeThroughput    = "sm__throughput.avg.pct_of_peak_sustained_elapsed"
	GridSize             = "launch__grid_size"
	BlockSize            = "launch__block_size"
	Multiprocessors      = "launch__sm_count"
	Registers            = "launch__registers_per_thread"
	RegisterLimit        = "launch__occupancy_limit_registers"
	SharedLimit          = "launch__occupancy_limit_shared_mem"
	BlockLimit           = "launch__occupancy_limit_blocks"
	WarpLimit            = "launch__occupancy_limit_warps"
	TheoreticalOccupancy = "sm__maximum_warps_per_active_cycle_pct"
	AchievedOccupancy    = "sm__warps_active.avg.pct_of_peak_sustained_active"
	SpillRequests        = "derived__local_spilling_requests"
	ActiveThreads        = "smsp__thread_inst_executed_per_inst_executed.ratio"
	Instructions         = "smsp__inst_executed.sum"
	DoublePipe           = "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active"
	Sectors              = "memory_l2_theoretical_sectors_global"
	IdealSectors         = "memory_l2_theoretical_sectors_global_ideal"
	Wavefronts           = "memory_l1_wavefronts_shared"
	IdealWavefronts      = "memory_l1_wavefronts_shared_ideal"
	LoadConflicts        = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"
	StoreConflicts       = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"
	LoadWavefronts       = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"
	StoreWavefronts      = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"
	LoadEfficiency       = "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct"
	StoreEfficiency      = "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct"
	BytesRead            = "dram__bytes_read.sum"
	BytesWritten         = "dram__bytes_write.sum"
	Samples              = "smsp__pcsamp_sample_count"
	WarpLatency          = "smsp__average_warp_latency_per_inst_issued.ratio"
	BarrierStalls        = "smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio"
	MemoryStalls         = "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio"
)

var usedMetrics = []string{
	Time, MemoryThroughput, DRAMThroughput, ComputeThroughput, GridSize, BlockSize, Multiprocessors, Registers,
	RegisterLimit, SharedLimit, BlockLimit, WarpLimit, TheoreticalOccupancy, AchievedOccupancy, SpillRequests,
	ActiveThreads, Instructions, DoublePipe, Sectors, IdealSectors, Wavefronts, IdealWavefronts, LoadConflicts,
	StoreConflicts, LoadWavefronts, StoreWavefronts, LoadEfficiency, StoreEfficiency, BytesRead, BytesWritten, Samples,
	WarpLatency, BarrierStalls, MemoryStalls,
}

// Uses reports whether a metric is worth keeping. A launch can have thousands of others.
func Uses(metric string) bool { return slices.Contains(usedMetrics, metric) }

// Set gives a metric its value, unless it has one or the value is no finite number.
func (l *Launch) Set(metric string, value float64, at Mark) {
	if l.Metrics == nil {
		l.Metrics = map[string]Metric{}
	}
	if !l.has(metric) && !math.IsNaN(value) && !math.IsInf(value, 0) {
		l.Metrics[metric] = Metric{value, at}
	}
}

func (l *Launch) has(metric string) bool {
	_, ok := l.Metrics[metric]
	return ok
}

func (l *Launch) value(metric string) float64 { return l.Metrics[metric].Value }

// Duration returns how long the kernel ran, or 0.
func (l *Launch) Duration() time.Duration {
	return time.Duration(math.Round(min(max(l.value(Time), 0), float64(time.Hour))))
}

// RegisterCount returns the registers of each thread, or 0.
func (l *Launch) RegisterCount() int { return int(min(max(l.value(Registers), 0), maxRegisters)) }

const maxRegisters = 255

// Utilisation returns the greater of the memory and compute throughputs, in percent of the peak, or 0.
func (l *Launch) Utilisation() float64 {
	return max(l.value(MemoryThroughput), l.value(ComputeThroughput))
}
