package output

// The entries of an output folder.
const (
	// MarkerFile tells our folder from one whose entries only have the same names. It holds the journal.
	MarkerFile   = ".fizz"
	TargetFile   = "target"
	SummaryFile  = "summary.json"
	LedgerFile   = "ledger.json"
	CorpusFolder = "corpus"
	SuiteFolder  = "test-suite"
	BugsFolder   = "findings"
	HangsFolder  = "hangs"
	MemoryFolder = "memory"
	ExitsFolder  = "exits"
	// StreamFolder is the store of an embedded NATS server.
	StreamFolder = "stream"
	ReportFile   = "report.html"
	LcovFile     = "coverage.info"
	ExportFolder = "export"
	tempFolder   = ".fizz-tmp"
)

// The files of a finding's folder.
const (
	InputFile       = "input"
	TestFile        = "test.xml"
	StderrFile      = "stderr"
	DescriptionFile = "finding.json"
	// EarlierFile spells the name of an input that runs before InputFile. They count from 1.
	EarlierFile = "earlier-%06d"
)

// MetadataFile is the one file of SuiteFolder that is no test.
const MetadataFile = "metadata.xml"

var (
	findingFolders = []string{BugsFolder, HangsFolder, MemoryFolder, ExitsFolder}
	resultFolders  = append([]string{CorpusFolder, SuiteFolder, InternalErrorsFolder, ExportFolder}, findingFolders...)
)
