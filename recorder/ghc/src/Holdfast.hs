-- | Exact snapshots of the heap, for the @holdfast@ command.
--
-- Depending on this package is all the set-up. The program records when it runs under @holdfast run@ or when the
-- variable @HOLDFAST@ names a file, and otherwise runs as it would without the package.
module Holdfast (snapshot, keepContents) where

import Control.Exception (bracket)
import Control.Monad (when)
import Foreign.C.String (CString)
import Foreign.C.Types (CBool (..), CSize (..))
import Foreign.Marshal.Alloc (free)
import Foreign.Marshal.Utils (fromBool, toBool)
import GHC.Foreign (newCStringLen)
import GHC.IO.Encoding.Failure (CodingFailureMode (TransliterateCodingFailure))
import GHC.IO.Encoding.UTF8 (mkUTF8)

foreign import ccall unsafe "holdfast_is_recording" isRecording :: IO CBool

foreign import ccall unsafe "holdfast_keep_contents" setContents :: CBool -> IO ()

-- It must be a safe call, as it runs the collector.
foreign import ccall safe "holdfast_snapshot" takeSnapshot :: CString -> CSize -> IO ()

-- | Runs a major collection, and records every live object and what holds it, for @holdfast heap --at NAME@.
--
-- Any thread may call it. Trouble with the recording raises no exception: one line goes to standard error.
snapshot :: String -> IO ()
snapshot name = do
  recording <- isRecording
  when (toBool recording) $
    bracket (newCStringLen (mkUTF8 TransliterateCodingFailure) name) (free . fst) $ \(text, size) ->
      takeSnapshot text (fromIntegral size)

-- | With 'True', later snapshots keep the program's values, as with @holdfast run --contents@, and the recording becomes
-- readable by its owner alone. With 'False' they keep none, whatever was asked for.
keepContents :: Bool -> IO ()
keepContents = setContents . fromBool
